FULL_RATE = 10000


def half_up(numerator, denominator):
    return (2 * numerator + denominator) // (2 * denominator)


def rounded_up(numerator, denominator):
    return -(-numerator // denominator)


def at_rate(amount, rate):
    return half_up(amount * rate, FULL_RATE)


def floors(pool, weights):
    whole = sum(weights)
    return [pool * weight // whole for weight in weights]


def split(pool, weights):
    """Largest remainder, with ties to the earlier weight."""
    shares, whole = floors(pool, weights), sum(weights)
    by_remainder = sorted(range(len(weights)), key=lambda place: -(pool * weights[place] % whole))
    for place in by_remainder[: pool - sum(shares)]:
        shares[place] += 1
    return shares


def freight(tariff, measure, step=1):
    """`tariff` is the price of the first step and of each further one, or nothing if the goods travel free."""
    if not (tariff and measure):
        return 0
    first, further = tariff
    return first + further * max(0, rounded_up(measure - step, step))
