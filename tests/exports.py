"""What an exported workbook holds."""

from io import BytesIO

import openpyxl


def cells(reply):
    return list(openpyxl.load_workbook(BytesIO(reply.getvalue())).active.iter_rows())


def values(reply):
    return [[cell.value for cell in row] for row in cells(reply)]
