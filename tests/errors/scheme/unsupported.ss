(let-values ([(q r) (values 1 2)]) (display (+ q r)))
(define area (case-lambda [(side) (* side side)] [(width height) (* width height)]))
(guard (problem [else (display problem)]) (area 1))
(let ([delay (lambda (seconds) seconds)]) (delay 1))
