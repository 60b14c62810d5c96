#pragma once

#include <nanobind/eigen/dense.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>

#include "gromov/monitor.h"
#include "gromov/plan.h"

namespace gromov::bindings {

namespace nb = nanobind;

/// Runs work() without the GIL. Ctrl-C cancels it, and progress(done, total) is called unless None.
template <class Work>
auto run_interruptibly(Work work, nb::handle progress = nb::none()) {
  const Monitor monitor([progress](std::int64_t done, std::int64_t total) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none() && total > 0) progress(done, total);
  });
  const nb::gil_scoped_release no_gil;
  return work();
}

/// (masses, (rows, columns)), as SciPy's sparse arrays take it.
nb::tuple plan_to_python(const Plan& plan);
Plan plan_from_python(nb::handle plan);

void bind_graph(nb::module_& module);
void bind_sample(nb::module_& module);
void bind_weisfeiler_lehman(nb::module_& module);
void bind_barycenter(nb::module_& module);
void bind_clustering(nb::module_& module);
void bind_gradients(nb::module_& module);
void bind_sliced(nb::module_& module);
void bind_transport(nb::module_& module);
void bind_gromov_wasserstein(nb::module_& module);
void bind_multiscale(nb::module_& module);
void bind_pairwise(nb::module_& module);

}  // namespace gromov::bindings
