;; Flonums: a fast Fourier transform there and back on vectors, and Simpson's rule over closures.
;; Input: the number of points, a power of two, and the number of rounds.

(define (swap! v i j)
  (let ([old (vector-ref v i)])
    (vector-set! v i (vector-ref v j))
    (vector-set! v j old)))

(define (reverse-bits i n)
  (do ([n n (quotient n 2)] [i i (quotient i 2)] [r 0 (+ (* 2 r) (remainder i 2))]) ((= n 1) r)))

(define (transform! re im sign)
  (let ([n (vector-length re)])
    (do ([i 0 (+ i 1)]) ((= i n))
      (let ([j (reverse-bits i n)])
        (when (< i j) (swap! re i j) (swap! im i j))))
    ;; The half-angle formulas give each stage's root of unity.
    (let stage ([half 1] [cosine -1.0] [sine 0.0])
      (when (< half n)
        (let twiddle ([k 0] [wr 1.0] [wi 0.0])
          (when (< k half)
            (do ([i k (+ i half half)]) ((>= i n))
              (let* ([j (+ i half)]
                     [tr (- (* wr (vector-ref re j)) (* wi (vector-ref im j)))]
                     [ti (+ (* wr (vector-ref im j)) (* wi (vector-ref re j)))])
                (vector-set! re j (- (vector-ref re i) tr))
                (vector-set! im j (- (vector-ref im i) ti))
                (vector-set! re i (+ (vector-ref re i) tr))
                (vector-set! im i (+ (vector-ref im i) ti))))
            (twiddle (+ k 1) (- (* wr cosine) (* wi sine)) (+ (* wr sine) (* wi cosine)))))
        (stage (* 2 half) (sqrt (/ (+ 1.0 cosine) 2.0)) (* sign (sqrt (/ (- 1.0 cosine) 2.0))))))))

(define (simpson f from to steps)
  (let ([width (/ (- to from) steps)])
    (do ([i 1 (+ i 1)]
         [sum (+ (f from) (f to)) (+ sum (* (if (odd? i) 4.0 2.0) (f (+ from (* i width)))))])
        ((= i steps) (/ (* sum width) 3.0)))))

(define points (read))
(define rounds (read))

(define (experiment number)
  (let ([re (make-vector points 0.0)] [im (make-vector points 0.0)])
    (do ([i 0 (+ i 1)]) ((= i points))
      (vector-set! re i (exact->inexact (modulo (* i (+ i number)) 101))))
    (transform! re im -1.0)
    (let ([peak (abs (vector-ref im 3))])
      (transform! re im 1.0)
      (+ (/ (vector-ref re 5) points)
         (simpson (lambda (x) (/ peak (+ 1.0 (* x x)))) 0.0 1.0 points)))))

(do ([number 0 (+ number 1)] [total 0.0 (+ total (experiment number))])
    ((= number rounds) (display (exact (round (* total 100.0)))) (newline)))
