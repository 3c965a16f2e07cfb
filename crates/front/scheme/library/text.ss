;; Characters, strings and symbols. A character is a Unicode scalar value.

(define-inline (integer->char code)
  (if (and (fixnum? code) (or (<= 0 code #xd7ff) (<= #xe000 code #x10ffff)))
      (%char code)
      (%fail-expected "a Unicode scalar value" code)))

(define-inline (char=? a b) (= (char->integer a) (char->integer b)))
(define-inline (char=? a b . more) (%chain? (lambda (a b) (char=? a b)) a (cons b more)))

(define-inline (char<? a b) (< (char->integer a) (char->integer b)))
(define-inline (char<? a b . more) (%chain? (lambda (a b) (char<? a b)) a (cons b more)))

(define-inline (char>? a b) (> (char->integer a) (char->integer b)))
(define-inline (char>? a b . more) (%chain? (lambda (a b) (char>? a b)) a (cons b more)))

(define-inline (char<=? a b) (<= (char->integer a) (char->integer b)))
(define-inline (char<=? a b . more) (%chain? (lambda (a b) (char<=? a b)) a (cons b more)))

(define-inline (char>=? a b) (>= (char->integer a) (char->integer b)))
(define-inline (char>=? a b . more) (%chain? (lambda (a b) (char>=? a b)) a (cons b more)))

;; Past ASCII, these look in tables that `build.rs` makes.

(define-inline (char-upcase c)
  (let ([code (char->integer c)])
    (%char (cond [(<= 97 code 122) (- code 32)]
                 [(< code 128) code]
                 [else (+ code (%look-up (%upcase-table) code))]))))

(define-inline (char-downcase c)
  (let ([code (char->integer c)])
    (%char (cond [(<= 65 code 90) (+ code 32)]
                 [(< code 128) code]
                 [else (+ code (%look-up (%downcase-table) code))]))))

(define-inline (char-alphabetic? c)
  (let ([code (char->integer c)])
    (if (< code 128)
        (or (<= 97 code 122) (<= 65 code 90))
        (= (%look-up (%alphabetic-table) code) 1))))

(define-inline (char-numeric? c)
  (let ([code (char->integer c)])
    (if (< code 128) (<= 48 code 57) (= (%look-up (%numeric-table) code) 1))))

(define-inline (char-whitespace? c)
  (let ([code (char->integer c)])
    (if (< code 128) (%blank? code) (= (%look-up (%whitespace-table) code) 1))))

(define-inline (%blank? code) (or (= code 32) (<= 9 code 13)))

;; A table is a row of runs, each of three bytes for its first code and three for its value, which
;; is stored plus 2^23.
(define (%look-up table code)
  (define (field index)
    (do ([i 0 (+ i 1)] [n 0 (+ (* n 256) (%byte-ref table (+ (* index 3) i)))]) ((= i 3) n)))
  (let search ([low 0] [high (quotient (%byte-count table) 6)])
    (let ([middle (quotient (+ low high) 2)])
      (cond [(= middle low) (- (field (+ (* low 2) 1)) #x800000)]
            [(<= (field (* middle 2)) code) (search middle high)]
            [else (search low middle)]))))

;; Strings.

(define-inline (make-string size) (make-string size #\space))
(define (make-string size fill)
  (%expect-size size)
  (char->integer fill)
  (let ([result (%new-string size)])
    (do ([i 0 (+ i 1)]) ((>= i size) result)
      (string-set! result i fill))))

(define-inline (string . chars) (list->string chars))

(define-observer (list->string chars)
  (let ([result (%new-string (length chars))])
    (do ([i 0 (+ i 1)] [rest chars (cdr rest)]) ((null? rest) result)
      (string-set! result i (car rest)))))

(define-inline (string->list text) (string->list text 0))
(define-inline (string->list text start) (string->list text start (string-length text)))
(define-inline (string->list text start end)
  (%expect-range start end (string-length text))
  (do ([i (- (%fixnum end) 1) (- i 1)] [result '() (cons (string-ref text i) result)])
      ((< i start) result)))

(define (%copy-into! to at from start end)
  (do ([i start (+ i 1)] [at at (+ at 1)]) ((>= i end) at)
    (string-set! to at (string-ref from i))))

(define (%substring text start end)
  (let ([result (%new-string (- end start))])
    (%copy-into! result 0 text start end)
    result))

(define-inline (substring text start end)
  (%expect-range start end (string-length text))
  (%substring text (%fixnum start) (%fixnum end)))

(define-inline (string-copy text) (%substring text 0 (string-length text)))
(define-inline (string-copy text start) (substring text start (string-length text)))
(define-inline (string-copy text start end) (substring text start end))

(define-observer (string-append . texts)
  (let ([size (%fold (lambda (size text) (+ size (string-length text))) 0 texts)])
    (%expect-size size)
    (let ([result (%new-string size)])
      (%fold (lambda (at text) (%copy-into! result at text 0 (string-length text))) 0 texts)
      result)))

;; Negative, zero or positive.
(define-observer (%order a b)
  (let ([common (min (string-length a) (string-length b))])
    (let next ([i 0])
      (cond [(>= i common) (- (string-length a) (string-length b))]
            [(char=? (string-ref a i) (string-ref b i)) (next (+ i 1))]
            [else (- (char->integer (string-ref a i)) (char->integer (string-ref b i)))]))))

(define-inline (string=? a b) (and (= (string-length a) (string-length b)) (= (%order a b) 0)))
(define-inline (string=? a b . more) (%chain? (lambda (a b) (string=? a b)) a (cons b more)))

(define-inline (string<? a b) (< (%order a b) 0))
(define-inline (string<? a b . more) (%chain? (lambda (a b) (string<? a b)) a (cons b more)))

(define-inline (string>? a b) (> (%order a b) 0))
(define-inline (string>? a b . more) (%chain? (lambda (a b) (string>? a b)) a (cons b more)))

(define-inline (string<=? a b) (<= (%order a b) 0))
(define-inline (string<=? a b . more) (%chain? (lambda (a b) (string<=? a b)) a (cons b more)))

(define-inline (string>=? a b) (>= (%order a b) 0))
(define-inline (string>=? a b . more) (%chain? (lambda (a b) (string>=? a b)) a (cons b more)))

;; UTF-8.

(define-inline (%encoded-size code)
  (cond [(< code #x80) 1] [(< code #x800) 2] [(< code #x10000) 3] [else 4]))

;; Gives `put` each byte of a character.
(define-inline (%encode code put)
  (let ([size (%encoded-size code)])
    (do ([mark (case size [(1) 0] [(2) #xc0] [(3) #xe0] [else #xf0]) #x80]
         [unit (case size [(1) 1] [(2) #x40] [(3) #x1000] [else #x40000]) (quotient unit 64)]
         [rest code (remainder rest unit)])
        ((= unit 0))
      (put (+ mark (quotient rest unit))))))

(define-inline (%continuation? byte) (<= #x80 byte #xbf))

;; The bits of a character that its first byte holds.
(define-inline (%leading-bits byte)
  (- byte (cond [(< byte #x80) 0] [(< byte #xe0) #xc0] [(< byte #xf0) #xe0] [else #xf0])))

;; Symbols.

(define (symbol->string symbol)
  (let* ([count (%byte-count symbol)]
         [size
          (do ([i 0 (+ i 1)] [size 0 (if (%continuation? (%byte-ref symbol i)) size (+ size 1))])
              ((>= i count) size))]
         [result (%new-string size)])
    (let decode ([i 0] [at -1] [code 0])
      (when (< i count)
        (let* ([byte (%byte-ref symbol i)]
               [at (if (%continuation? byte) at (+ at 1))]
               [code (if (%continuation? byte) (+ (* code 64) (- byte #x80)) (%leading-bits byte))])
          (string-set! result at (%char code))
          (decode (+ i 1) at code))))
    result))

;; The symbols that exist, by open addressing; an empty slot holds #f.
(define %symbol-table #f)

(define %symbol-count 0)

(define (string->symbol text)
  (let* ([size
          (do ([i 0 (+ i 1)] [size 0 (+ size (%encoded-size (char->integer (string-ref text i))))])
              ((>= i (string-length text)) size))]
         [bytes (%new-bytes size)]
         [at 0])
    (do ([i 0 (+ i 1)]) ((>= i (string-length text)))
      (%encode (char->integer (string-ref text i))
               (lambda (byte) (%byte-set! bytes at byte) (set! at (+ at 1)))))
    (unless %symbol-table
      (set! %symbol-table (make-vector 64 #f))
      (for-each (lambda (symbol) (%intern symbol)) %symbols))
    (%intern bytes)))

(define (%intern bytes)
  (let* ([table %symbol-table]
         [size (vector-length table)]
         [count (%byte-count bytes)]
         [hash
          (do ([i 0 (+ i 1)]
               [hash 0 (remainder (+ (* hash 1000003) (%byte-ref bytes i)) 2147483647)])
              ((>= i count) hash))])
    (let probe ([slot (remainder hash size)])
      (let ([known (vector-ref table slot)])
        (cond [(not known)
               (vector-set! table slot bytes)
               (set! %symbol-count (+ %symbol-count 1))
               (when (> (* 2 %symbol-count) size)
                 (set! %symbol-table (make-vector (* 2 size) #f))
                 (set! %symbol-count 0)
                 (vector-for-each (lambda (symbol) (when symbol (%intern symbol))) table))
               bytes]
              [(and (= (%byte-count known) count)
                    (let same? ([i 0])
                      (or (>= i count)
                          (and (= (%byte-ref known i) (%byte-ref bytes i)) (same? (+ i 1))))))
               known]
              [else (probe (remainder (+ slot 1) size))])))))
