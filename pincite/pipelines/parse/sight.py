"""What a reader can make out. Every format is held to the same limits."""

Colour = tuple[float, float, float]  # red, green and blue, from 0 to 255

BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)

MIN_CONTRAST = 32  # between text and what lies behind it, in the channel that differs most
MIN_POINTS = 3.0


def contrast(text: Colour, background: Colour) -> float:
    return max(abs(first - second) for first, second in zip(text, background, strict=True))
