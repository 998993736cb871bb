"""`krm explain`: which line set a field."""
