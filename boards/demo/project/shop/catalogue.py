from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    name: str
    cents: int
    stock: int


PRODUCTS = {
    "coffee": Product("Café moulu", 650, 40),
    "honey": Product("Miel de lavande", 900, 12),
    "tea": Product("Thé vert", 480, 0),
}


def search(words: str) -> list[Product]:
    return [product for product in PRODUCTS.values() if words in product.name]
