from collections import Counter

from shop.catalogue import PRODUCTS


class Cart:
    def __init__(self) -> None:
        self.quantities: Counter[str] = Counter()

    def add(self, code: str, quantity: int = 1) -> None:
        self.quantities[code] += quantity

    def total(self) -> int:
        return sum(PRODUCTS[code].cents * quantity for code, quantity in self.quantities.items())
