import pytest

from ticketknn.importers.originals import named_original


@pytest.mark.parametrize(
    ("id_", "remark", "original"),
    [
        ("OPS-110", "dup of OPS-109", "OPS-109"),
        ("OPS-110", "Thanks.\nSame root cause? No: same issue as OPS-9, closing OPS-110.", "OPS-9"),
        ("OPS-110", "Duplicates https://acme.example/browse/OPS-7 (the UTF-8 one)", "OPS-7"),
        ("K8S-110", "与K8S-7重复，关闭", "K8S-7"),
        ("INC0010023", "Closing as a duplicate, tracked in INC0010007", "INC0010007"),
        ("52", "Closing this as a dupe of #48", "48"),
        ("52", "Duplicate key 1062 on 3 rows", None),
        ("OPS-110", "A dup of OPS-7 or OPS-8", None),
        ("OPS-110", "Duplicate entries since the SHA-256 change", None),
        ("OPS-110", "Deployed with OPS-7", None),
        ("t-3fa2c1", "dup of OPS-7", None),
    ],
)
def test_a_remark_names_the_original(id_, remark, original):
    assert named_original(id_, [remark]) == original


def test_a_remark_links_only_a_ticket_that_was_closed_as_a_duplicate(read):
    _, tickets = read(
        "Summary,Issue key,Status,Resolution,Comment,Comment\n"
        "Deadlocks,OPS-2,Done,Duplicate,dup of OPS-9?,No: a dup of OPS-1\n"
        "Deadlocks,OPS-3,Done,Fixed,dup of OPS-1?,No: another table\n"
    )
    assert [ticket.duplicate_of for ticket in tickets] == ["OPS-1", None]
