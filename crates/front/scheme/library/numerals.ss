;; Numbers to text and back.

(define-inline (number->string x) (number->string x 10))
(define-inline (number->string x radix)
  (%expect-radix radix)
  (cond [(not (flonum? x)) (%fixnum->string (%number x) (%fixnum radix))]
        [(= radix 10) (%flonum->string x)]
        [else (%fail-expected "radix 10 for an inexact number" radix)]))

(define-inline (%expect-radix radix)
  (unless (and (fixnum? radix) (<= 2 radix 36)) (%fail-expected "a radix from 2 to 36" radix)))

(define (%fixnum->string n radix)
  (let* ([sign (if (< n 0) 1 0)]
         [size (do ([rest (quotient n radix) (quotient rest radix)] [size (+ sign 1) (+ size 1)])
                   ((= rest 0) size))]
         [text (make-string size #\-)])
    (do ([i (- size 1) (- i 1)] [rest n (quotient rest radix)]) ((< i sign) text)
      (let ([digit (abs (remainder rest radix))])
        (string-set! text i (%char (+ digit (if (< digit 10) 48 87))))))))

(define (%flonum->string x)
  (let ([text (%new-string 32)] [size 0])
    (%spell-flonum x (lambda (code) (string-set! text size (%char code)) (set! size (+ size 1))))
    (%substring text 0 size)))

;; Gives `put` the code of each character.
(define-inline (%spell-flonum x put)
  (let ([size (%format-flonum x)])
    (do ([i 0 (+ i 1)]) ((= i size))
      (put (%byte-ref %numeral i)))))

(define %numeral (%new-bytes 32))

(define %numeral-size 0)

(define (%add-to-numeral code)
  (%byte-set! %numeral %numeral-size code)
  (set! %numeral-size (+ %numeral-size 1)))

;; Adds the digits of `n`, with a point after the first `point` of them, and gives their number.
(define (%add-digits n point)
  (let ([count (if (< n 10) 1 (+ (%add-digits (quotient n 10) point) 1))])
    (when (= count (+ point 1)) (%add-to-numeral 46))
    (%add-to-numeral (+ 48 (remainder n 10)))
    count))

(define (%add-text text)
  (do ([i 0 (+ i 1)]) ((= i (%byte-count text)))
    (%add-to-numeral (%byte-ref text i))))

(define (%add-zeros count)
  (do ([i 0 (+ i 1)]) ((>= i count))
    (%add-to-numeral 48)))

;; Leaves the shortest text that reads back as `x` in `%numeral`, and gives its length.
(define (%format-flonum x)
  (set! %numeral-size 0)
  (cond [(not (= x x)) (%add-text "+nan.0")]
        [(= (%abs x) +inf.0) (%add-text (if (> x 0.0) "+inf.0" "-inf.0"))]
        [(= x 0.0) (%add-text (if (eqv? x 0.0) "0.0" "-0.0"))]
        [else
         (when (< x 0.0) (%add-text "-"))
         (let trim ([digits (%shortest-digits (%abs x))] [power (%shortest-power)])
           (if (= (remainder digits 10) 0)
               (trim (quotient digits 10) (+ power 1))
               (%add-decimal digits power)))])
  %numeral-size)

;; Adds digits * 10^power, in the notation that Chez Scheme would choose.
(define (%add-decimal digits power)
  (let ([point
         (do ([rest digits (quotient rest 10)] [point power (+ point 1)]) ((= rest 0) point))])
    (cond [(<= 1 point 10)
           (%add-digits digits point)
           (%add-zeros power)
           (when (>= power 0) (%add-text ".0"))]
          [(<= -2 point 0)
           (%add-text "0.")
           (%add-zeros (- point))
           (%add-digits digits -1)]
          [else
           (%add-digits digits 1)
           (%add-text (if (< point 1) "e-" "e"))
           (%add-digits (abs (- point 1)) -1)])))

(define-inline (string->number text) (%parse-number text 0 10 #f))
(define-inline (string->number text radix)
  (%expect-radix radix)
  (%parse-number text 0 (%fixnum radix) #f))

;; The code at an index with a letter in lower case, or 0 past the end.
(define (%code-at text i)
  (let ([code (if (< i (string-length text)) (char->integer (string-ref text i)) 0)])
    (if (<= 65 code 90) (+ code 32) code)))

;; 36 for what is no digit.
(define (%digit-at text i)
  (let ([code (%code-at text i)])
    (cond [(<= 48 code 57) (- code 48)] [(<= 97 code 122) (- code 87)] [else 36])))

(define (%skip-digits text i radix)
  (if (< (%digit-at text i) radix) (%skip-digits text (+ i 1) radix) i))

(define (%skip-sign text i)
  (case (%code-at text i) [(43 45) (+ i 1)] [else i]))

;; `exactness` is the code of the prefix `e` or `i`, if there was one.
(define (%parse-number text start radix exactness)
  (let* ([size (string-length text)]
         [first (%skip-sign text start)]
         [end (%skip-digits text first radix)]
         [is-negative (= (%code-at text start) 45)])
    (cond [(= (%code-at text start) 35)
           (let ([letter (%code-at text (+ start 1))])
             (case letter
               [(101 105) (and (not exactness) (%parse-number text (+ start 2) radix letter))]
               [else (let ([radix (case letter [(98) 2] [(111) 8] [(100) 10] [(120) 16] [else #f])])
                       (and radix (%parse-number text (+ start 2) radix exactness)))]))]
          [(and (< first end)
                (or (and (= end size) (not (and (eqv? exactness 105) (= radix 10))))
                    (and (= (%code-at text end) 47)
                         (< (+ end 1) size)
                         (= (%skip-digits text (+ end 1) radix) size))))
           (let ([n (%parse-digits text first end radix is-negative)]
                 [d (if (= end size) 1 (%parse-digits text (+ end 1) size radix #f))])
             (and (> d 0) (if (eqv? exactness 105) (/ (inexact n) d) (/ n d))))]
          [else
           (let ([x (cond [(and (< start first) (%ends-with? text first "inf.0")) +inf.0]
                          [(and (< start first) (%ends-with? text first "nan.0")) +nan.0]
                          [else (and (= radix 10) (%parse-decimal text first end))])])
             (and x
                  (let ([x (if is-negative (%negate x) x)])
                    (if (eqv? exactness 101) (%flonum->fixnum x) x))))])))

;; The least fixnum has no opposite, so each digit is added with its sign.
(define-checked (%parse-digits text start end radix is-negative)
  (do ([i start (+ i 1)]
       [n 0 (let ([digit (%digit-at text i)]) (+ (* n radix) (if is-negative (- digit) digit)))])
      ((= i end) n)))

(define (%ends-with? text start word)
  (and (= (string-length text) (+ start (%byte-count word)))
       (do ([i 0 (+ i 1)] [same #t (and same (= (%code-at text (+ start i)) (%byte-ref word i)))])
           ((= i (%byte-count word)) same))))

;; The digits before any point run from `start` to `point`.
(define (%parse-decimal text start point)
  (let* ([size (string-length text)]
         [has-point (= (%code-at text point) 46)]
         [end (if has-point (%skip-digits text (+ point 1) 10) point)]
         [power-start (if (= (%code-at text end) 101) (%skip-sign text (+ end 1)) size)])
    (and (> (- end start) (if has-point 1 0))
         (or (= end size) (and (< power-start size) (= (%skip-digits text power-start 10) size)))
         (let ([power
                (do ([i power-start (+ i 1)]
                     [n 0 (min (+ (* n 10) (%digit-at text i)) 1000000000000)])
                    ((= i size) n))])
           (%begin-numeral)
           (do ([i start (+ i 1)]) ((= i end))
             (unless (= i point) (%add-digit (%digit-at text i) (> i point))))
           (%end-numeral (if (= (%code-at text (+ end 1)) 45) (- power) power))))))
