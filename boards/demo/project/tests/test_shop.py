import unittest

from shop.cart import Cart
from shop.catalogue import search
from shop.receipt import receipt
from shop.shelves import shelves


class ShopTest(unittest.TestCase):
    def test_a_receipt_adds_up_the_cart(self):
        cart = Cart()
        cart.add("coffee", 2)
        self.assertEqual(receipt(cart), "2 x Café moulu\nTotal: 13.00 €")

    def test_the_shelves_show_prices(self):
        self.assertIn("Miel de lavande: 9.00 €", shelves())

    def test_a_product_is_found_by_part_of_its_name(self):
        self.assertEqual([product.name for product in search("lavande")], ["Miel de lavande"])
