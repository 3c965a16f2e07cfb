;; Numbers. Arithmetic and comparisons with two operands are primitives. What is expanded in place is
;; the case of fixnums; flonums have shared procedures, which a program without any never reaches.

(define-inline (%fold f initial list)
  (do ([rest list (cdr rest)] [result initial (f result (car rest))]) ((null? rest) result)))

;; Whether each item stands in a relation to the next. All of them are checked.
(define-inline (%chain? related? first more)
  (do ([item first (car rest)]
       [rest more (cdr rest)]
       [holds #t (and (related? item (car rest)) holds)])
      ((null? rest) holds)))

(define-inline (%fixnum x) (%expect-fixnum x) x)

(define-inline (%number x) (%expect-number x) x)

;; Starting from 0 would lose the sign of -0.0.
(define-inline (+ . terms)
  (if (null? terms) 0 (%fold (lambda (a b) (+ a b)) (%number (car terms)) (cdr terms))))

(define-inline (* . factors) (%fold (lambda (a b) (* a b)) 1 factors))

(define-inline (- x) (if (flonum? x) (%negate x) (- 0 x)))
(define-inline (- first . more) (%fold (lambda (a b) (- a b)) first more))

(define-inline (/ x) (/ 1 x))
(define-inline (/ first . more) (%fold (lambda (a b) (/ a b)) first more))

(define-inline (= a b c) (if (= a b) (= b c) (%false c)))
(define-inline (= first . more) (%chain? (lambda (a b) (= a b)) (%number first) more))

(define-inline (< a b c) (if (< a b) (< b c) (%false c)))
(define-inline (< first . more) (%chain? (lambda (a b) (< a b)) (%number first) more))

(define-inline (<= a b c) (if (<= a b) (<= b c) (%false c)))
(define-inline (<= first . more) (%chain? (lambda (a b) (<= a b)) (%number first) more))

(define-inline (> a b c) (if (> a b) (> b c) (%false c)))
(define-inline (> first . more) (%chain? (lambda (a b) (> a b)) (%number first) more))

(define-inline (>= a b c) (if (>= a b) (>= b c) (%false c)))
(define-inline (>= first . more) (%chain? (lambda (a b) (>= a b)) (%number first) more))

(define-inline (%false number) (%expect-number number) #f)

(define-inline (add1 x) (+ x 1))

(define-inline (sub1 x) (- x 1))

(define-inline (square x) (* x x))

(define-inline (zero? x) (= x 0))

(define-inline (positive? x) (> x 0))

(define-inline (negative? x) (< x 0))

(define-inline (exact? x) (%expect-number x) (fixnum? x))

(define-inline (inexact? x) (%expect-number x) (flonum? x))

(define-inline (integer? x) (or (fixnum? x) (and (flonum? x) (= (- x (%whole x)) 0.0))))

(define-inline (even? n) (= (modulo n 2) 0))

(define-inline (odd? n) (not (even? n)))

(define-inline (abs x) (cond [(flonum? x) (%abs x)] [(< x 0) (- 0 x)] [else x]))

;; The result is inexact if either operand is, and a NaN wins.
(define-inline (%extreme a b takes-first)
  (if (or (flonum? a) (flonum? b))
      (inexact (if (or takes-first (not (= a a))) a b))
      (if takes-first a b)))

(define-inline (min a b) (%extreme a b (< a b)))
(define-inline (min first . more) (%fold (lambda (a b) (min a b)) (%number first) more))

(define-inline (max a b) (%extreme a b (> a b)))
(define-inline (max first . more) (%fold (lambda (a b) (max a b)) (%number first) more))

(define-inline (gcd a b)
  (unless (integer? a) (%fail-expected "an integer" a))
  (let euclid ([a a] [b b])
    (if (zero? b) (abs (+ a b)) (euclid b (remainder a b)))))
(define-inline (gcd . integers) (%fold (lambda (a b) (gcd a b)) 0 integers))

(define-inline (lcm a b)
  (let ([shared (gcd a b)])
    (if (zero? shared) shared (abs (* (quotient a shared) b)))))
(define-inline (lcm . integers) (%fold (lambda (a b) (lcm a b)) 1 integers))

;; Rounding.

(define (%floor x)
  (let ([nearest (%round x)])
    (if (> nearest x) (- nearest 1.0) nearest)))

(define-inline (%ceiling x) (%negate (%floor (%negate x))))

(define-inline (%whole x) (if (< x 0.0) (%ceiling x) (%floor x)))

(define-inline (round x) (if (flonum? x) (%round x) (%number x)))

(define-inline (floor x) (if (flonum? x) (%floor x) (%number x)))

(define-inline (ceiling x) (if (flonum? x) (%ceiling x) (%number x)))

(define-inline (truncate x) (if (flonum? x) (%whole x) (%number x)))

(define-inline (exact x) (if (flonum? x) (%flonum->fixnum x) (%number x)))

(define-inline (inexact->exact x) (exact x))

(define (%flonum->fixnum x)
  (if (and (<= -1152921504606846976.0 x) (< x 1152921504606846976.0) (= (inexact (%truncate x)) x))
      (%truncate x)
      (%fail-expected "an integer that fits a fixnum" x)))

;; Powers and the transcendental functions. There are no complex numbers.

(define-inline (%not-negative x)
  (if (< x 0) (%fail-expected "a number that is not negative" x) (inexact x)))

(define-inline (sqrt x)
  (let ([root (%sqrt (%not-negative x))])
    (if (and (fixnum? x) (< root 1073741824.0) (= (square (%truncate (+ root 0.5))) x))
        (%truncate (+ root 0.5))
        root)))

(define-inline (expt base power)
  (if (or (flonum? base) (flonum? power))
      (%flonum-power (inexact base) (inexact power))
      (%fixnum-power (%number base) (%number power))))

(define (%flonum-power base power)
  (cond [(and (< base 0.0) (< (%floor power) power))
         (%fail-expected "an integer power for a negative base" power)]
        ;; The maths libraries disagree on these.
        [(or (= base 1.0) (and (= base -1.0) (= (%abs power) +inf.0))) 1.0]
        [else (%refine-power (%pow base power) base 0.0 power)]))

;; The maths library may miss by a last digit, which shows in `(expt 10.0 -5)` and `(exp 1)`. So a
;; whole power is computed again from pairs of flonums, whose sums have twice the precision (Dekker,
;; 1971). The base is `high + low`. The bounds keep every step clear of overflow and underflow.
(define (%refine-power estimate high low power)
  (if (and (<= 1.0 (%abs power) 1024.0) (= (%round power) power) (< 1e-280 (%abs estimate) 1e280))
      (let step ([high high] [low low] [count (%truncate (%abs power))] [result 1.0] [rest 0.0])
        (cond [(odd? count)
               (%long-product result rest high low
                              (lambda (result rest) (step high low (- count 1) result rest)))]
              [(> count 0)
               (%long-product high low high low
                              (lambda (high low) (step high low (quotient count 2) result rest)))]
              [(> power 0.0) result]
              [else (let ([inverse (/ 1.0 result)])
                      (%long-product inverse 0.0 result rest
                                     (lambda (one excess) (+ inverse (* inverse (- 1.0 one excess))))))]))
      estimate))

;; Gives `take` the product of two such pairs, as another.
(define-inline (%long-product a a-low b b-low take)
  (let* ([a-top (%top-half a)] [a-bottom (- a a-top)]
         [b-top (%top-half b)] [b-bottom (- b b-top)]
         [product (* a b)]
         [lost (+ (- (* a-top b-top) product) (* a-top b-bottom) (* a-bottom b-top) (* a-bottom b-bottom))]
         [low (+ lost (* a b-low) (* a-low b))]
         [high (+ product low)])
    (take high (- low (- high product)))))

;; The first 26 bits.
(define-inline (%top-half x)
  (let ([scaled (* x 134217729.0)]) (- scaled (- scaled x))))

(define-checked (%fixnum-power base power)
  (if (< power 0)
      (%fixnum-power (/ 1 base) (modulo power 2))
      (let step ([base base] [power power] [result 1])
        (let ([result (if (odd? power) (* result base) result)])
          (if (<= power 1) result (step (* base base) (quotient power 2) result))))))

(define-inline (exp x)
  (let ([x (inexact x)]) (%refine-power (%exp x) 2.718281828459045 1.4456468917292502e-16 x)))

(define-inline (log x) (%log (%not-negative x)))
(define-inline (log x base) (/ (log x) (log base)))

(define-inline (sin x) (%sin (inexact x)))

(define-inline (cos x) (%cos (inexact x)))

(define-inline (tan x) (%tan (inexact x)))

(define-inline (atan x) (%atan2 (inexact x) 1.0))
(define-inline (atan y x) (%atan2 (inexact y) (inexact x)))
