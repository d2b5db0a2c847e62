"""What should have become of the money and the goods. It imports nothing of the product.

It is told what was asked for and what was decided, and works out the amounts itself, in whole fen and whole units.
Harvests are counted in thousandths.
"""
