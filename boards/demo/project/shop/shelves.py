from shop.catalogue import PRODUCTS, Product
from shop.money import euros


def label(product: Product) -> str:
    return f"{product.name}: {euros(product.cents)}"


def shelves() -> str:
    return "\n".join(map(label, PRODUCTS.values()))
