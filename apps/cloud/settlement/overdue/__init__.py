"""The exception buyback of what a buyer never picked up. It is no part of the batch's settlement."""
