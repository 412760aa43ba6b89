import pytest

from stack import Empty, Stack


def test_new():
    """A new stack is empty"""
    assert len(Stack()) == 0


@pytest.mark.points(2)
def test_order():
    """The last item in is the first out"""
    stack = Stack()
    stack.push("a")
    stack.push("b")
    assert stack.pop() == "b"


@pytest.mark.visibility("hidden")
def test_pop_from_empty():
    with pytest.raises(Empty):
        Stack().pop()
