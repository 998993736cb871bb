from krm.base.records import Record


class Order(Record):
    name: str = "none"
    items: list[str] = []


class Gift(Order):
    tags: set[str] = set()


def test_records_share_no_mutable_default():
    one, other = Gift(name="one"), Gift()
    one.items.append("book")
    one.tags.add("red")
    assert (one.name, one.items, one.tags) == ("one", ["book"], {"red"})
    assert (other.name, other.items, other.tags) == ("none", [], set())
