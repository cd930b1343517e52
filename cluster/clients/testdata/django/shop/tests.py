from datetime import UTC, date, datetime

from django.test import TestCase

from shop.models import Sale


class SaleTests(TestCase):
    def test_a_sale_counts_on_its_local_date(self):
        Sale.objects.create(at=datetime(2027, 7, 1, 20, 0, tzinfo=UTC))
        self.assertEqual(Sale.objects.filter(at__date=date(2027, 7, 2)).count(), 1)
