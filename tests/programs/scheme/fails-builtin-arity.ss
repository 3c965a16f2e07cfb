(display 1)
(substring "abc")
