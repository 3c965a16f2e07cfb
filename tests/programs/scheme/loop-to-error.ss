; A function that never returns still makes proper tail calls.
(define (search i) (if (> i 40000000) (error "not found" i) (search (+ i 1))))
(search 0)
