class Empty(Exception):
    pass


class Stack:
    def __init__(self) -> None:
        self.items: list[object] = []

    def __len__(self) -> int:
        return len(self.items)

    def push(self, item: object) -> None:
        self.items.append(item)

    def pop(self) -> object:
        if not self.items:
            raise Empty("the stack is empty")
        return self.items.pop(0)
