;; Numbers to text and back.
(define (show . items) (write items) (newline))
(show 1e9 1e10 123456.789 1e21 0.001 0.0001 1.5e-10 -0.0 +inf.0 -inf.0 +nan.0 1.7976931348623157e308 (/ 1.0 3))
(show #xFF #b-101 #o17 #d9 #36rz #e1.0 #i3 #i1/2 6/3 .5 5. -.5e1 +7)
(show (number->string -1152921504606846976) (number->string 0) (number->string -10 2) (number->string 2.5e-3))
(show (map string->number '("" "-" "." "1." "+.5" "1e" "1e3" "-1E-2" "1e400" "1e-400" "#x10" "#e2.0" "#i2" "8/2" "1 " "-inf.0")))
(show (string->number "-1152921504606846976") (string->number "777" 8) (string->number "8" 8) (string->number "0.1000000000000000055511151231257827"))
(do ((x 1.1 (* x -1234.567)) (i 0 (+ i 1))) ((= i 90))
  (unless (eqv? x (string->number (number->string x))) (show 'lost x)))
