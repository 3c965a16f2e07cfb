(display (/ 6 3))
(display (/ 7 2))
