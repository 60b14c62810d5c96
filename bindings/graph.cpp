#include "gromov/graph.h"

#include <utility>

#include "bindings.h"

namespace gromov::bindings {
namespace {

std::vector<Edge> edges_of(const MatrixOf<std::int32_t>& ends, const Vector& lengths) {
  std::vector<Edge> edges(ends.rows());
  for (Index k = 0; k < ends.rows(); ++k) edges[k] = {ends(k, 0), ends(k, 1), lengths[k]};
  return edges;
}

Graph from_edges(Index size, const MatrixOf<std::int32_t>& ends, const Vector& lengths,
                 EdgeStructure structure, bool directed, std::optional<double> unreachable,
                 NodeData nodes) {
  return Graph::from_edges(
      size, edges_of(ends, lengths),
      {.structure = structure, .directed = directed, .unreachable = unreachable}, std::move(nodes));
}

Graph with_edge_data(const Graph& graph, const MatrixOf<std::int32_t>& ends, const Vector& lengths,
                     bool directed, LabelMatrix labels, Matrix features) {
  return graph.with_edge_data(
      {edges_of(ends, lengths), {std::move(labels), std::move(features)}, directed});
}

/// (ends, directed, labels, features)
auto edge_data_of(const Graph& graph) {
  const auto& [edges, data, directed] = graph.edge_data();
  MatrixOf<std::int32_t> ends(edges.size(), 2);
  for (Index k = 0; k < ends.rows(); ++k) ends.row(k) << edges[k].source, edges[k].target;
  return std::tuple(std::move(ends), directed, data.labels, data.features);
}

}  // namespace

void bind_graph(nb::module_& module) {
  nb::enum_<EdgeStructure>(module, "EdgeStructure")
      .value("shortest_path", EdgeStructure::shortest_path)
      .value("adjacency", EdgeStructure::adjacency);
  nb::enum_<PointMetric>(module, "PointMetric")
      .value("euclidean", PointMetric::euclidean)
      .value("sqeuclidean", PointMetric::sqeuclidean)
      .value("cityblock", PointMetric::cityblock)
      .value("chebyshev", PointMetric::chebyshev);
  nb::class_<NodeData>(module, "NodeData")
      .def(nb::init<Matrix, LabelMatrix, Vector, std::string>(), nb::kw_only(), "features"_a,
           "labels"_a, "weights"_a, "name"_a);
  nb::class_<Graph>(module, "Graph")
      .def(nb::init<Matrix, NodeData>(), "structure"_a, "nodes"_a)
      .def_static("from_edges", &from_edges, "size"_a, "ends"_a, "lengths"_a, nb::kw_only(),
                  "structure"_a, "directed"_a, "unreachable"_a.none(), "nodes"_a)
      .def_static("from_points", &Graph::from_points, "points"_a, "metric"_a, "nodes"_a)
      .def("with_edge_data", &with_edge_data, "ends"_a, "lengths"_a, nb::kw_only(), "directed"_a,
           "labels"_a, "features"_a)
      .def("edge_data", &edge_data_of)
      .def("__len__", &Graph::size)
      .def("structure",
           [](const Graph& graph) { return run_interruptibly([&] { return graph.structure(); }); })
      .def_prop_ro("features", &Graph::features)
      .def_prop_ro("labels", &Graph::labels)
      .def_prop_ro("weights", &Graph::weights);
}

}  // namespace gromov::bindings
