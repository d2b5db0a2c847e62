"""Sends a script and all the modules that it imports as one file. The browser still runs each as a module."""

import json
import posixpath
import re
from collections.abc import Callable

# The name under which a bundle is served, and the script that it starts.
ENTRIES = {"shop/bundle.js": "shop/main.js"}
IMPORTED = re.compile(r'^((?:import|export|\})(?: [^"\n;]*)? ")(\.[^"]+)(?=";$)', re.MULTILINE)
# Import maps came after iOS 15, so each module is given the addresses of the earlier ones that it imports.
LOADER = """const addresses = [];
for (const source of %s) {
  const text = source.replace(/\\0(\\d+)/g, (_, position) => addresses[position]);
  addresses.push(URL.createObjectURL(new Blob([text], { type: "text/javascript;charset=utf-8" })));
}
import(addresses[addresses.length - 1]);
"""


def bundle(entry: str, read: Callable[[str], str]) -> str:
    sources: dict[str, str] = {}

    def add(name: str, importers: tuple[str, ...]) -> int:
        """Gives its position, which is after those of all that it imports."""
        if name in importers:
            raise ValueError(f"These modules import each other: {', '.join(importers[importers.index(name) :])}")

        def link(found: re.Match[str]) -> str:
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            return f"{found[1]}\0{add(imported, (*importers, name))}"

        if name not in sources:
            sources[name] = f"{IMPORTED.sub(link, read(name))}//# sourceURL={name}\n"
        return list(sources).index(name)

    add(entry, ())
    return LOADER % json.dumps(list(sources.values()), ensure_ascii=False)
