"""CPython keeps its frames in blocks of 16 KB, and maps and unmaps one each time that a call crosses a block's end.

The ORM's recursion does that so often that it can take a tenth of a run.
"""


def in_one_block(call, *arguments):
    return call(*arguments)


# A frame of just over half a megabyte gets a block of a whole one, and the calls below it get the rest.
in_one_block.__code__ = in_one_block.__code__.replace(co_stacksize=2**16)
