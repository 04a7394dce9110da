"""docs/api.md, each `__all__` and the imports in the course's content all agree."""

import ast
import importlib
import re

import pytest
from public_api import NEEDS_LANGGRAPH, ROOT, documented_names

API = documented_names()
IMPORT = re.compile(
    r"^\s*(from handrail\S* import (?:\([^)]*\)|.*)|import handrail.*)", re.MULTILINE
)


@pytest.mark.parametrize("name", sorted(API.keys() - set(NEEDS_LANGGRAPH)))
def test_a_module_offers_what_its_table_lists(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == API[name]
    assert [each for each in API[name] if not hasattr(module, each)] == []


def test_content_imports_only_public_names():
    pages = [ROOT / "README.md", ROOT / "project" / "langgraph_migration.py"]
    for folder in ("course", "templates", "docs"):
        pages += [p for p in (ROOT / folder).rglob("*") if p.suffix in (".py", ".md", ".toml")]
    imported = set()
    for page in pages:
        for statement in IMPORT.findall(page.read_text(encoding="utf-8")):
            node = ast.parse(statement).body[0]
            imported |= {(getattr(node, "module", ""), each.name, page) for each in node.names}
    assert len(imported) > 300
    private = [each for each in imported if each[1] not in API.get(each[0], API)]
    assert private == []
