import zipfile
from io import BytesIO

import openpyxl


def workbook(*sheets, number_format="General"):
    book, output = openpyxl.Workbook(), BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = number_format
    book.save(output)
    return output.getvalue()


def altered(part, before, more):
    """A workbook with `more` put into one of its parts."""
    source, output = zipfile.ZipFile(BytesIO(workbook([["code"], ["A"]]))), BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name in source.namelist():
            content = source.read(name)
            packed.writestr(name, content.replace(before, more + before) if part in name else content)
    return output.getvalue()


def with_rows(rows):
    return altered("sheet2", b"</sheetData>", rows)


def text_row(text):
    return b'<row><c t="inlineStr"><is><t>%s</t></is></c></row>' % text
