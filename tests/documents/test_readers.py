import datetime
import json
import re
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import ArrayObject, ContentStream, DictionaryObject, NameObject, NumberObject, TextStringObject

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


def dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def write_pdf(path, *texts, password=None):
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
        ("apple,苹果\npear,梨", ["apple; 苹果", "pear; 梨"]),
        ("Ann Lee,Hull,cook\nBo Ng,Ely,vet", ["Ann Lee; Hull; cook", "Bo Ng; Ely; vet"]),
        ("Name,Town\nRaj,Leeds", ["Name: Raj; Town: Leeds"]),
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


def texts_of(path, text=None):
    return [passage for _, passage in read(path, text)]


ROOMS = ["Inn: Crown; Room: Single; Summer: 80; Winter: 60", "Inn: Crown; Room: Double; Summer: 90; Winter: 90"]


def test_merged_cells_in_html(folder):
    table = """<table><tr><th colspan=4>Prices<tr><th>Inn<th>Room<th>Summer<th>Winter
               <tr><td rowspan=2>Crown<td>Single<td>80<td>60<tr><td>Double<td colspan=2>90</table>"""
    assert texts_of(folder / "a.html", table) == ["Prices", *ROOMS]


def test_a_heading_over_several_columns_goes_before_each(folder):
    table = "<table><tr><th rowspan=2>Inn<th colspan=2>Price<tr><th>Adult<th>Child<tr><td>Crown<td>8<td>4</table>"
    assert texts_of(folder / "a.html", table) == ["Inn: Crown; Price Adult: 8; Price Child: 4"]


def test_merged_cells_in_word(folder):
    def row(*cells):
        pairs = (cell if isinstance(cell, tuple) else (cell, "") for cell in cells)
        marked = (f"<w:tc><w:tcPr>{mark}</w:tcPr><w:p><w:t>{text}</w:t></w:p></w:tc>" for text, mark in pairs)
        return f"<w:tr>{''.join(marked)}</w:tr>"

    rows = [
        row("Inn", "Room", "Summer", "Winter"),
        row(("Crown", '<w:vMerge w:val="restart"/>'), "Single", "80", "60"),
        row(("", "<w:vMerge/>"), "Double", ("90", '<w:gridSpan w:val="2"/>')),
    ]
    assert texts_of(write_docx(folder / "a.docx", f"<w:tbl>{''.join(rows)}</w:tbl>")) == ROOMS


def write_xlsx(path, rows, *merged):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cells in merged:
        workbook.active.merge_cells(cells)
    workbook.save(path)
    return path


def test_merged_cells_in_a_sheet(folder):
    rows = [["Prices"], ["Inn", "Room", "Summer", "Winter"], ["Crown", "Single", 80, 60], [None, "Double", 90]]
    assert texts_of(write_xlsx(folder / "a.xlsx", rows, "A1:D1", "A3:A4", "C4:D4")) == ["Prices", *ROOMS]


def test_a_gap_starts_another_table_only_before_a_header(folder):
    rows = [["pet", "age"], ["Rex", 3], [], ["Tib", 5], ["Pip", 1], [], ["Bills"], ["firm", "owed"], ["Acme", 70]]
    assert texts_of(write_xlsx(folder / "a.xlsx", rows)) == [
        *("pet: Rex; age: 3", "pet: Tib; age: 5", "pet: Pip; age: 1"),
        *("Bills", "firm: Acme; owed: 70"),
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1250.5, '"£"#,##0.00', "£1,250.50"),
        (-1250.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(1,250.50)"),
        (-3, "0;[Red]0", "-3"),
        (9, "#,##0.00\\ [$€-407]", "9.00 €"),
        (2.5, '0 "km"', "3 km"),
        (2.5, 'General" km"', "2.5 km"),
        (1_500_000, '0.0,,"M"', "1.5M"),
        (2025550101, "[<=9999999]###-####;(###) ###-####", "(202) 555-0101"),
        (0.125, "0.0%", "12.5%"),
        (0.5, "# ?/?", "0.5"),
        (datetime.timedelta(hours=41, minutes=5), "[h]:mm", "41:05"),
    ],
)
def test_a_number_reads_as_the_sheet_shows_it(folder, value, number_format, shown):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A1"].number_format = value, number_format
    workbook.save(folder / "a.xlsx")
    assert texts_of(folder / "a.xlsx") == [shown]


def test_a_stray_quotation_mark_is_named_by_its_line(folder):
    assert texts_of(folder / "a.csv", 'item,note\npipe,"two\nlines" \nnail,3" long') == [
        "item: pipe; note: two\nlines",
        'item: nail; note: 3" long',
    ]
    for rest in ("nail,3", 'nail,"3"'):
        with pytest.raises(Unreadable, match="line 3"):
            read(folder / "a.csv", f'item,size\nbolt,2\npipe,"12 inch\n{rest}\n')


def test_what_stands_around_the_body_of_a_word_file(folder):
    path = write_docx(folder / "a.docx", "<w:p><w:t>Body</w:t></w:p>")
    with zipfile.ZipFile(path, "a") as archive:
        for part, text in {"header1": "Ref 7", "header2": "Ref 7", "footer1": "Call 5", "endnotes": "See"}.items():
            archive.writestr(f"word/{part}.xml", f"<w:x {WORD}><w:p><w:t>{text}</w:t></w:p></w:x>")
    assert read(path) == [("", "Body"), ("Endnotes", "See"), ("Header", "Ref 7"), ("Footer", "Call 5")]


def test_a_filled_form_with_a_note_that_is_encrypted_without_a_password(folder):
    writer = PdfWriter(clone_from=write_pdf(folder / "a.pdf", "Yearly fee:"))
    box = ArrayObject(map(NumberObject, [120, 195, 200, 215]))
    field = dictionary(
        Subtype=NameObject("/Widget"), T=TextStringObject("f1"), V=TextStringObject("85 euros"), Rect=box
    )
    writer.add_annotation(0, field)
    writer.add_annotation(0, FreeText(text="Paid in May", rect=(20, 20, 200, 40)))
    writer.encrypt("", "owner", algorithm="AES-128")
    writer.write(folder / "a.pdf")
    assert texts_of(folder / "a.pdf") == ["Yearly fee: 85 euros\nPaid in May"]


def test_a_word_broken_across_lines_is_whole_again(folder):
    lines = ") Tj 0 -14 Td (".join(["Ask us about the mainte-", "nance that is done by our part-", "time staff."])
    assert texts_of(write_pdf(folder / "a.pdf", lines)) == [
        "Ask us about the maintenance that is done by our part-time staff."
    ]


def test_radicals_become_the_characters_that_they_look_like(folder):
    writer = PdfWriter(clone_from=write_pdf(folder / "a.pdf", ""))
    writer.add_annotation(0, FreeText(text="\u2f24\u2ed4", rect=(20, 20, 200, 40)))
    writer.write(folder / "a.pdf")
    assert texts_of(folder / "a.pdf") == ["大门"]


def test_pages_that_are_pictures_are_named(no_models, documents, folder):
    writer = PdfWriter(clone_from=write_pdf(folder / "a.pdf", "A letter about the walrus", "", "3", "", ""))
    for page in (1, 2, 4):
        picture = ContentStream(None, writer)
        picture.set_data(b"\0")
        picture.update(dictionary(Subtype=NameObject("/Image"), Width=NumberObject(1), Height=NumberObject(1)))
        writer.pages[page]["/Resources"].update(dictionary(XObject=dictionary(P=writer._add_object(picture))))
    writer.write(folder / "a.pdf")
    for _ in range(2):
        assert "pages 2-3, 5 are pictures" in documents.folders.refresh().partly_read[str(folder / "a.pdf")]
    assert documents.search("walrus")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("會議改到星期三下午，請大家準時出席。", "big5"),
        ("Встреча перенесена на среду, приходите вовремя.", "cp1251"),
        ("会議は水曜日の午後に変更されました。", "cp932"),
        ("Spotkanie przełożono na środę, proszę przyjść punktualnie.", "cp1250"),
        ("It’s £5 for José Núñez", "cp1252"),
    ],
)
def test_older_encodings(text, encoding):
    assert decoded("test", text.encode(encoding)) == text


def test_plain_text_has_headings_options_and_wrapped_lines(folder):
    text = """=====\nKiln\n=====\n\nFiring\n------\n\nLoad the shelves from the bottom, and leave a hand's width
between the pots. Start it like this::\n\n    kiln --cone 6\n\n-c N::\n--cone N::\n\tThe heat to reach.\n\nMilk\nEggs"""
    assert read(folder / "a.rst", text) == [
        (
            "Kiln > Firing",
            "Load the shelves from the bottom, and leave a hand's width between the pots. "
            "Start it like this:\nkiln --cone 6",
        ),
        ("Kiln > Firing > -c N, --cone N", "-c N, --cone N: The heat to reach."),
        ("Kiln > Firing", "Milk\nEggs"),
    ]


def test_a_definition_is_cited_by_its_term(folder):
    text = "<h1>Groups</h1><dl><dt>lp<dt>print<dd>May print.<dt>tty<dd><p>Owns terminals.</dl><p>After"
    assert read(folder / "a.html", text) == [
        ("Groups > lp, print", "lp, print: May print."),
        ("Groups > tty", "tty: Owns terminals."),
        ("Groups", "After"),
    ]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["\n", "\n\n", "  ", "\t", "=====", "- ", ":", ". ", "WORD ", "word " * 9])))
def test_no_layout_of_plain_text_loses_a_word(folder, pieces):
    text = "".join(f"{piece}w{place}x" if piece.strip().isalpha() else piece for place, piece in enumerate(pieces))
    found = str(read(folder / "a.txt", text))
    assert all(word in found for word in re.findall(r"w\d+x", text))


@pytest.mark.parametrize(
    ("name", "form"),
    [("log.txt", "{}"), ("log.md", "{}"), ("log.tsv", "{}"), ("log.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n")],
)
def test_colour_codes_and_padding_do_not_stick_to_words(tmp_path, name, form):
    plain = " ".join(["The build passed on the second try, after the cache had been emptied."] * 2)
    saved = plain.replace("passed", "\x1b[1;32mpassed\x1b[0m") + "\0"
    assert read(tmp_path / name, form.format(saved)) == read(tmp_path / name, form.format(plain))


def test_a_row_of_units_goes_with_the_column_names(tmp_path):
    rows = read(tmp_path / "parcels.csv", "name,weight,length\n,kg,(cm)\nlamp,2.5,40\nrug,9,180\n")
    assert rows[0] == ("row 3", "name: lamp; weight (kg): 2.5; length (cm): 40")
    rows = read(tmp_path / "parcels.csv", "name,weight\nvase,unknown\nlamp,2.5\nrug,9\n")
    assert rows[0] == ("row 2", "name: vase; weight: unknown")


def test_a_transcript_with_a_bad_time_says_what_it_needs(tmp_path):
    with pytest.raises(Unreadable, match='"start" in seconds'):
        read(tmp_path / "call.json", '{"segments": [{"start": "n/a", "text": "Hello."}]}')
