from django.db import models


class Sale(models.Model):
    at = models.DateTimeField()
