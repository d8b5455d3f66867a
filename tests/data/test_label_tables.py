import pytest

from tests.data.trees import labelled_images, make

NAMES = ("a1.png", "a2.png", "b1.png")
PLAIN = "file,label\na1.png,cork\na2.png,cork\nb1.png,wool\n"


def read(root, table, names=NAMES, columns=None):
    make(root / "images", *names)
    (root / "labels.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    found = labelled_images(root / "images", labels=root / "labels.csv", columns=columns)
    labels = {path: label for label, paths in found.items() for path in paths}
    return [labels.get(root / "images" / name) for name in names]


def lines(form, heading=""):
    rows = [(0, "a1", "cork", 7), (1, "a2", "cork", 7), (2, "b1", "wool", 9)]
    return "\n".join([heading, *(form.format(*row) for row in rows)])


SAVED = {
    "plain": PLAIN,
    "excel": "\ufeff" + PLAIN.replace(",", ";").replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "tabs": PLAIN.replace(",", "\t"),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "spaces": lines("{1}.png  {2}"),
    "padded": lines(' "{1}.png" , "{2}" ', "file , label"),
    "titles and totals": "Our scans\nMade on,Monday\n,\n" + PLAIN + ",\nTotal,3\n",
    "no heading": lines("{1}.png,{2}"),
    "no heading, label first": lines("{2},{1}.png"),
    "other headings": lines("{1}.png;{2}", "Datei;Klasse"),
    "margins": lines(",{1}.png,,{2},", ",File name,,Class,"),
    "data frame": lines("{0},{1}.png,{2}", ",picture,stuff"),
    "more columns": lines("{2},200,{1}.png,x{0}", "Label,width,image_id,notes"),
    "id and name": lines("{1},{2}", "id,name"),
    "ids beside names": lines("{0},{1}.png,{2}", "image_id,file_name,category"),
    "a name beside an id": lines("{1},specimen {0},{2}", "id,name,target"),
    "files as the index": lines("{1}.png,{2}", ",rock"),
    "R, with spaces": lines('"{0}" "{1}.png" "{2}"', '"file" "class"'),
    "R": lines('"{0}","{1}.png","{2}"', '"","Datei","Gestein"'),
    "name and path": lines("{1}.png,images/{1}.png,{2}", "name,path,label"),
    "backslashes": lines(".\\images\\{1}.png,{2}"),
    "another computer": lines("C:\\Users\\me\\My scans\\{1}.png,{2}"),
    "no endings": lines("{1},{2}", "id,label"),
    "capitals": PLAIN.replace("a1.png", "A1.PNG"),
    "joined twice": PLAIN + PLAIN,
}


@pytest.mark.parametrize("form", SAVED)
def test_one_table_in_many_forms(tmp_path, caplog, form):
    assert read(tmp_path, SAVED[form]) == ["cork", "cork", "wool"]
    assert not caplog.text


@pytest.mark.parametrize(
    "table",
    [
        "id,label\n1,2\n2,2\n3,1\n",
        "label,id\n2,001\n2,002\n1,003\n",
        ",image,label\n1,3,1.0\n2,1,2.0\n3,2,2.0\n",
        "001.png 2\n002.png 2\n003.png 1\n",
    ],
)
def test_numbers_as_names_and_as_labels(tmp_path, table):
    assert read(tmp_path, table, ["001.png", "002.png", "003.png"]) == ["2", "2", "1"]


def test_a_scan_may_be_named_as_its_class(tmp_path):
    table = "cork,cork.png\nwool,wool.png\n"
    assert read(tmp_path, table, ["cork.png", "wool.png"]) == ["cork", "wool"]


def test_folders_tell_namesakes_apart(tmp_path):
    names = ["x/1.png", "y/1.png", "y/2.png"]
    assert read(tmp_path, "/old/y/1.png,b\nx\\1.png,a\n2.png,c", names) == ["a", "b", "c"]
    with pytest.raises(ValueError, match=r"line 1: 1\.png could be"):
        read(tmp_path, "1.png,a\n2.png,c", names)
    with pytest.raises(ValueError, match=r"missing image: z/2\.png"):
        read(tmp_path, "x/1.png,a\nz/2.png,c", names)


def test_one_table_serves_each_part_of_a_split(tmp_path):
    make(tmp_path, "test/a1.png", "test/a2.png")
    table = "test/a1.png,x\ntest/a2.png,x\nimages/a1.png,cork\nimages/b1.png,wool"
    assert read(tmp_path, table) == ["cork", None, "wool"]


@pytest.mark.parametrize("ending", [".png", ""])
def test_bare_names_serve_each_part_of_a_split(tmp_path, caplog, ending):
    make(tmp_path, "test/c1.png")
    table = f"file,label\nc1{ending},felt\na1{ending},cork\nb1{ending},wool\n"
    assert read(tmp_path, table) == ["cork", None, "wool"]
    assert "not among the images given: c1" in caplog.text
    with pytest.raises(ValueError, match="missing image: c2"):
        read(tmp_path, table + f"c2{ending},felt")


@pytest.mark.parametrize(
    ("heading", "form", "columns"),
    [
        ("file,x,y,rock", "{1}.png,{0},{3},{2}", ("file", "rock")),
        ("file,date,Species", "{1}.png,2026-01-0{3},{2}", (1, "species")),
        ("file,species,type", "{1}.png,{2},train", ("file", 2)),
        ("file,class_id,class_name", "{1}.png,{3},{2}", ("File", "class name")),
        ("Gestein,Tag,Datei", "{2},{3},{1}", ("Datei", "Gestein")),
        ("", "{0},{1}.png,{2}", (2, 3)),
    ],
)
def test_other_wide_tables_need_their_columns_chosen(tmp_path, heading, form, columns):
    with pytest.raises(ValueError, match=".*".join([*heading.split(","), "--columns"])):
        read(tmp_path, lines(form, heading))
    assert read(tmp_path, lines(form, heading), columns=columns) == ["cork", "cork", "wool"]


@pytest.mark.parametrize("columns", [("file", "rock"), (0, 2), (1, 3), ("file", 1)])
def test_a_column_that_is_not_there_is_refused(tmp_path, columns):
    with pytest.raises(ValueError, match="--columns"):
        read(tmp_path, PLAIN, columns=columns)


@pytest.mark.parametrize("heading", ["id,filename,label", "id,name,label", "image_id,file,class"])
def test_row_numbers_never_stand_in_for_the_column_of_files(tmp_path, heading):
    with pytest.raises(ValueError, match="--columns"):
        read(tmp_path, f"{heading}\n1,2.tif,cork\n2,1.tif,wool", ["1.png", "2.png"])
    if heading == "id,filename,label":
        table = f"{heading}\n1,2.png,cork\n2,1.png,wool"
        assert read(tmp_path, table, ["1.png", "2.png"]) == ["wool", "cork"]


@pytest.mark.parametrize("heading", ["ID,Datei,Label", "image_id,tile,class"])
def test_ids_that_name_other_images_than_a_column_of_names_are_refused(tmp_path, heading):
    table, names = f"{heading}\n1,2.png,cork\n2,1.png,wool", ["1.png", "2.png"]
    with pytest.raises(ValueError, match="--columns"):
        read(tmp_path, table, names)
    with pytest.raises(ValueError, match="--columns"):
        read(tmp_path, "id,photo no,label\n1,2,cork\n2,1,wool", names)
    assert read(tmp_path, table, names, columns=(2, 3)) == ["wool", "cork"]


def test_a_path_from_another_computer_does_not_label_a_namesake(tmp_path):
    make(tmp_path, "test/a1.png")
    table = "/old/set/test/a1.png,felt\nC:\\set\\images\\b1.png,wool"
    assert read(tmp_path, table) == [None, None, "wool"]


@pytest.mark.parametrize("line", ["", "a2.png,", "a2.png", "a2.png,#N/A"])
def test_an_image_with_no_label_is_named(tmp_path, caplog, line):
    assert read(tmp_path, PLAIN.replace("a2.png,cork", line)) == ["cork", None, "wool"]
    assert "no label" in caplog.text
    assert "a2.png" in caplog.text


REFUSED = {
    r"missing image: c1\.png \(line 5\)": PLAIN + "c1.png,felt",
    r"missing image: a0\.png \(line 1\)": "a0.png,felt" + lines("{1}.png,{2}"),
    r"missing image: a0 \(line 2\)": "id,label\na0,felt" + lines("{1},{2}"),
    r"missing image: a0 \(line 1\)": "a0,cork" + lines("{1},{2}"),
    "lines 2 and 5 give .* two labels, cork and wool": PLAIN + "a1.png,wool",
    "Spell them alike": PLAIN.replace("a2.png,cork", "a2.png,Cork"),
    r"1 \(file\), 2 \(label\), 3 \(class\).*--columns": lines(
        "{1}.png,{2},x{0}", "file,label,class"
    ),
    "columns are 1, 2, 3.*--columns": lines("{1}.png,{2},x{0}"),
    "line 4 has more cells": PLAIN.replace("wool", "wool, dyed"),
    "several lines": PLAIN.replace("a2.png,", 'a2.png,"'),
    "do not say which": "file,image,label\na1.png,a2.png,x\na2.png,a1.png,y",
    "columns are 1, 2. Choose": "a1.png,a2.png\na2.png,a1.png",
    "none of the images a label": lines("{1}.png,,{2}", "file,label,notes"),
    "CSV UTF-8": PLAIN.encode("utf-16"),
    "needs a column of labels": "\n".join(NAMES),
    r"such as a1\.png": "",
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, REFUSED[words])
