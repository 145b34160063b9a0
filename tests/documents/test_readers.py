import datetime
import json
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from assistant.documents.files import MAX_FILE_BYTES, Unreadable, decoded
from assistant.documents.passages import Block, passages_of
from assistant.documents.readers import read_passages
from assistant.documents.tables import read_csv
from assistant.documents.transcripts import subtitle_cues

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
        "Open at nine\nClosed Monday",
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
        ("Rent", "It is 950."),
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
        ("Orders", "Report"),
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
    assert table.header == ("name", "note", "sum")
    assert [cells for _, cells in table.rows] == [("Zoë", "late; but, paid", "5"), ("Ben", "", "7"), ("Cy", "café")]
    assert table.rows[0][0] == top.count("\n") + 2


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("name,phone\nRaj,555-0102", ["name: Raj; phone: 555-0102"]),
        ("name,town,role\nRaj,Leeds,cook", ["name: Raj; town: Leeds; role: cook"]),
        ("town,2024,2025\nLeeds,1990,2010", ["town: Leeds; 2024: 1990; 2025: 2010"]),
        ("Tom,555-0101\nRaj,555-0102", ["Tom; 555-0101", "Raj; 555-0102"]),
        ("apple,苹果\npear,梨", ["apple; 苹果", "apple: pear; 苹果: 梨"]),
        ("Who,,Sums\nname,town,fee\nRaj,Leeds,5", ["Who Sums", "name: Raj; town: Leeds; fee: 5"]),
        ("name,phone", ["name; phone"]),
    ],
)
def test_a_first_row_is_a_passage_only_if_it_may_be_no_header(folder, text, passages):
    assert [passage for _, passage in read(folder / "a.csv", text)] == passages


@given(
    st.text(st.characters(codec="utf-8", exclude_categories=["Cc"], exclude_characters="\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_utf8_is_never_taken_for_anything_else(text, encoding):
    assert decoded("test", text.encode(encoding)) == text


@given(st.lists(st.sampled_from(["word ", "字" * 90, "x" * 350, ". ", "。", "\n"])).map("".join))
def test_passages_are_short_and_lose_nothing(text):
    passages = [each.text for each in passages_of([Block(text)])]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(len(each) <= 600 for each in passages)


_MARKUP = ["<table>", "<td colspan=2>", "</table>", "<h1>", "<svg>", "<![", '"', ",", "\n", "# ", "|-|", "a", "7"]
_CUES = ["0:1.0 -->", "1:02:03,4 --> 0", "\n", " ", "7", "<v A>", "<", "{\\", "&#", "a"]
_WORD_ELEMENTS = st.recursive(
    st.sampled_from(["", "<w:t>a</w:t>", "<w:br/>", '<w:outlineLvl w:val="0"/>', "<w:pStyle/>"]),
    lambda inner: st.builds(
        "<w:{0}>{1}</w:{0}>".format, st.sampled_from(["p", "pPr", "r", "tbl", "tr", "tc"]), st.lists(inner).map("".join)
    ),
    max_leaves=12,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from(_MARKUP)).map("".join), st.sampled_from(["md", "html", "csv", "txt"]))
def test_no_jumble_of_markup_breaks_a_text_reader(folder, text, suffix):
    assert all(passage.strip() for _, passage in read(folder / f"a.{suffix}", text))


@given(st.lists(st.sampled_from(_CUES)).map("".join))
def test_a_cue_is_found_behind_any_jumble(text):
    assert list(subtitle_cues(f"{text}\n\n9\n00:01:05,000 --> 00:01:06,000\nShip it"))[-1] == (65, "Ship it")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_WORD_ELEMENTS)
def test_no_nesting_in_a_word_file_hides_the_next_paragraph(folder, body):
    passages = read(write_docx(folder / "a.docx", f"{body}<w:p><w:t>walrus</w:t></w:p>"))
    assert passages[-1][1].endswith("walrus")


@pytest.mark.parametrize(
    ("name", "piece", "count", "reason"),
    [
        ("a.txt", "\n", 2_000_001, "2,000,000 lines"),
        ("a.md", "a\n", 200_001, "200,000 lines"),
        ("a.html", "<p>", 2_000_001, "2,000,000 tags"),
        ("a.csv", "a,", 501, "500 columns"),
        ("a.csv", "a,", 500_001, "line of over 1 MB"),
        ("a.csv", "a\n", 200_002, "200,000 rows"),
    ],
)
def test_a_file_past_a_limit_is_refused(folder, name, piece, count, reason):
    with pytest.raises(Unreadable, match=reason):
        read(folder / name, piece * count)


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
