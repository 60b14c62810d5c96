import re
from collections import Counter

from conftest import ROOT


def shared_types(path):
    text = re.sub(r"(?ms)^namespace \{.*?^\}  // namespace$", "", path.read_text())
    namespace = re.search(r"(?m)^namespace ([\w:]+)", text)
    return {
        (namespace[1], name) for name in re.findall(r"(?m)^(?:class|struct) ([\w:]+).*\{", text)
    }


def test_no_two_cpp_types_share_a_name():
    """The linker would silently give both the same destructor."""
    paths = [*ROOT.glob("src/**/*.cpp"), *ROOT.glob("src/**/*.h"), *ROOT.glob("include/*/*.h")]
    counts = Counter(name for path in paths for name in shared_types(path))
    assert counts["gromov", "Graph"] == 1
    assert [name for name, count in counts.items() if count > 1] == []
