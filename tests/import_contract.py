"""For import-linter, whose own wildcards cannot say `test_*`."""

from importlinter import Contract, ContractCheck, output


class NobodyImportsTests(Contract):
    def check(self, graph, verbose):
        tests = [name for name in graph.modules if name.rpartition(".")[2].startswith(("test_", "conftest"))]
        found = [
            f"{importer} -> {name}" for name in tests for importer in graph.find_modules_that_directly_import(name)
        ]
        return ContractCheck(kept=not found, metadata={"imports": sorted(found)})

    def render_broken_contract(self, check):
        for line in check.metadata["imports"]:
            output.print_error(line)
