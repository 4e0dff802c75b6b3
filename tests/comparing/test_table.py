"""A CSV file as people save it gives the clean file's numbers, or a message with the cause."""

import pytest

from mailtailor.comparing.table import read_table
from mailtailor.errors import Invalid

CLEAN = "width,height,label\n1.5,20,spam\n-0.25,3000,ham\n4,7,ham\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = CLEAN.partition("\n")[2]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        file = tmp_path / "table.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(file, **options)

    return read


SAME = {
    "clean": CLEAN,
    "European Excel": "\ufeff" + EUROPEAN.replace("\n", "\r\n"),
    "separator hint": "sep=;\n" + EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("-0.25", '"-0,25"'),
    "title and empty rows": "Measurements,,\n,,\n" + CLEAN + ",,\n\n",
    "margins": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "no header": ROWS,
    "joined files": CLEAN.replace("4,7", "width,height,label\n4,7"),
    "data frame": ",0,1,2\n0,1.5,20,True\n1,-0.25,3000,False\n2,4,7,False\n",
    "years as names": "2020,2021,target\n1.5,20,1\n-0.25,3000,0\n4,7,0.0\n",
    "label first": "Class, a, b\n+1, 15e-1, 20\n-1, -.25, 3E+03\n-1, 4.0, 7\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_the_same_table_however_it_was_saved(read, content):
    table = read(content)
    assert table.X.tolist() == [[1.5, 20], [-0.25, 3000], [4, 7]]
    assert table.positive.tolist() == [True, False, False]


REFUSED = {
    "UTF-16": (CLEAN.encode("utf-16"), "not UTF-8"),
    "Windows-1252": (CLEAN.replace("height", "Höhe").encode("cp1252"), "not UTF-8"),
    "empty": ("", "expected rows of numbers"),
    "one column": ("1\n0\n1\n", "at least one of numbers"),
    "text": (CLEAN.replace("3000", "n/a"), "line 3, column 'height'.*'n/a'"),
    "NaN": (CLEAN.replace("3000", "NaN"), "line 3, column 'height'"),
    "gap in the first row": (ROWS.replace("20", ""), "line 1, column '2'"),
    "text in the first row": ("15,NA,1\n2,3,0\n4,5,0\n", "line 1, column '2'"),
    "long row": (CLEAN + "1,2,ham,5\n", "line 5 has 4 cells, not 3"),
    "no label": (CLEAN + "1,2,\n", "line 5 has no label"),
    "both marks": (EUROPEAN.replace("3000", "3.000"), "both '1,5' .* and '3.000'"),
    "thousands comma": ('a,label\n950,1\n"3,000",0\n', "line 3: '3,000' could have"),
    "thousands point": ("a;label\n950;1\n3.000;0\n", "line 3: '3.000' could have"),
    "unknown classes": (CLEAN.replace("spam", "eggs"), "'eggs', 'ham'.*--positive"),
    "two label columns": ("a,class,target\n1,1,0\n2,0,1\n", "'class', 'target'"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_what_is_doubtful_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(Invalid, match=cause):
        read(content)


def test_columns_and_the_positive_class_can_be_named(read):
    content = "kind,note,p\nRose,red,1e-300\nlily,white,2\nfern,green,3\n"
    table = read(content, label_column="Kind", positive="rose", ignored=["note"])
    assert table.X.tolist() == [[1e-300], [2], [3]]
    assert table.positive.tolist() == [True, False, False]
    assert "positive is 'Rose' and negative is 'lily', 'fern'" in table.reading
    with pytest.raises(Invalid, match="has no 'tulip'"):
        read(content, label_column="kind", positive="tulip")
    with pytest.raises(Invalid, match="no column 'colour'"):
        read(content, ignored=["colour"])
