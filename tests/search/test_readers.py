import datetime
import json
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from assistant.search.files import MAX_FILE_BYTES, Unreadable, decoded
from assistant.search.passages import Block, passages_of
from assistant.search.readers import read_passages
from assistant.search.tables import read_csv

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def read(path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8", newline="")
    return [(each.place or " > ".join(each.headings), each.text) for each in read_passages(path)]


def write_docx(path, body):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
        style = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
        archive.writestr("word/styles.xml", f"<w:styles {WORD}>{style}</w:styles>")
    return path


def write_pdf(path, *texts, password=None):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in texts:
        page = writer.add_blank_page(300, 300)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
        content = ContentStream(None, writer)
        content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


def test_markdown(folder):
    text = "---\ntags: home\n---\nFlat\n====\n## Boiler\nOpen the\n**valves**."
    text += "\n```\n# no heading\n```\n## Keys\n# Car\nRed"
    assert read(folder / "a.md", text) == [
        ("", "tags: home"),
        ("Flat > Boiler", "Open the valves.\n# no heading"),
        ("Flat > Keys", "Keys"),
        ("Car", "Red"),
    ]


def test_html(folder):
    text = """<script>hidden("<p>")</script><h1>Caf&eacute;<br>menu</h1><p>Op<b>en</b> at nine<p>Closed Monday
              <table><tr><th>Dish<th>Price<tr><td>Soup<td><p>5</table>After"""
    assert [text for _, text in read(folder / "a.HTM", text)] == [
        "Open at nine\nClosed Monday\nDish; Price",
        "Dish: Soup; Price: 5",
        "After",
    ]
    assert {place for place, _ in read(folder / "a.HTM")} == {"Café menu"}


def test_docx(folder):
    def row(*cells):
        return "<w:tr>" + "".join(f"<w:tc><w:p><w:r><w:t>{cell}</w:t></w:r></w:p></w:tc>" for cell in cells) + "</w:tr>"

    body = f"""<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr><w:r><w:t>Rent</w:t></w:r></w:p>
        <w:sdt><w:p><w:r><w:t>It is 9</w:t></w:r><w:del><w:r><w:delText>9</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>50.</w:t></w:r></w:ins></w:p></w:sdt><w:tbl>{row("Item", "Cost")}{row("车位", "40")}</w:tbl>"""
    assert read(write_docx(folder / "a.docx", body)) == [
        ("Rent", "It is 950.\nItem; Cost"),
        ("Rent", "Item: 车位; Cost: 40"),
    ]


def test_pdf(folder):
    assert read(write_pdf(folder / "a.pdf", "One", "", "Three")) == [("page 1", "One"), ("page 3", "Three")]


def test_xlsx(folder):
    workbook = openpyxl.Workbook()
    sheet = workbook.create_sheet("Orders")
    for row in (["Report"], [], ["Day", "Tax", "Zip", "Sum"], [datetime.date(2024, 3, 14), 0.07, 2134, 0.1 + 0.2]):
        sheet.append(row)
    sheet["B4"].number_format, sheet["C4"].number_format = "0%", "00000"
    workbook.save(folder / "a.xlsx")
    assert read(folder / "a.xlsx") == [
        ("Orders", "Report\nDay; Tax; Zip; Sum"),
        ("Orders, row 4", "Day: 2024-03-14; Tax: 7%; Zip: 02134; Sum: 0.3"),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.srt",
            "1\r\n00:01:05,000 --> 00:01:06,000\r\nAl: We <i>ship</i>\r\n2\r\n00:01:07,000 --> 00:01:08,000\r\nin 3",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE x\n\nintro\n01:05.000 --> 01:06.000\n<v Al>We ship\n\n01:07.000 --> 01:08.000\nin\n3\n",
        ),
        ("a.json", json.dumps({"segments": [{"start": 65.4, "text": "Al: We ship"}, {"start": 67, "text": "in 3"}]})),
    ],
)
def test_transcripts(folder, name, text):
    assert read(folder / name, text) == [("0:01:05", "Al: We ship in 3")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", ["", "Sales, March\r\n\r\n", "sep={0}\r\n", "# Exported today\r\nTitle{0}{0}\r\n"])
def test_a_table_reads_the_same_however_it_was_saved(folder, encoding, separator, top):
    text = top + 'name{0}note{0}sum\r\nZoë{0}"late; but, paid"{0} 5\r\n{0}{0}\r\nBen{0}{0}7\r\nCy{0}café\r\n'
    (folder / "a.csv").write_bytes(text.format(separator).encode(encoding))
    table = read_csv(folder / "a.csv")
    assert table.header == ["name", "note", "sum"]
    assert [cells for _, cells in table.rows] == [["Zoë", "late; but, paid", "5"], ["Ben", "", "7"], ["Cy", "café", ""]]
    assert table.rows[0][0] == top.count("\n") + 2


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_utf8_is_never_taken_for_anything_else(text, encoding):
    assert decoded("test", text.encode(encoding)) == text


@given(st.lists(st.sampled_from(["word ", "字" * 90, "x" * 350, ". ", "。", "\n"])).map("".join))
def test_passages_are_short_and_lose_nothing(text):
    passages = [each.text for each in passages_of([Block(text)])]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(len(each) <= 600 for each in passages)


_FRAGMENTS = [
    "<table>",
    "<td colspan=2>",
    "</table>",
    "<h1>",
    "<svg>",
    "<![",
    '"',
    ",",
    "\n",
    "# ",
    "|-|",
    "0:1.0 -->",
    "a",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from(_FRAGMENTS)).map("".join), st.sampled_from(["md", "html", "csv", "txt"]))
def test_no_jumble_of_markup_breaks_a_text_reader(folder, text, suffix):
    assert all(passage.strip() for _, passage in read(folder / f"a.{suffix}", text))


def test_files_that_cannot_be_read_say_why(folder):
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    for name in ("fake.pdf", "fake.docx", "fake.xlsx", "binary.txt", "old.doc"):
        (folder / name).write_bytes(bytes(range(256)) * 4)
    write_docx(folder / "bomb.docx", "<w:p/>" * 2_000_000)
    write_pdf(folder / "scan.pdf", "")
    write_pdf(folder / "locked.pdf", "One", password="x")
    reasons = {"huge": "100 MB", "fake": "damaged", "binary": "UTF-8", "old": ".docx", "bomb": "unpacks", "scan": "OCR"}
    for path in folder.iterdir():
        with pytest.raises(Unreadable) as raised:
            read_passages(path)
        assert reasons.get(path.stem, "locked") in raised.value.reason
