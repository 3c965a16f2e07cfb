;; Standard input, as UTF-8. Characters travel as their codes here, with -1 for the end.

;; The byte and the character that have been looked at and not yet taken, or -2.
(define %next-byte -2)

(define %next-code -2)

(define (%take-byte)
  (let ([byte (if (= %next-byte -2) (%read-byte) %next-byte)])
    (set! %next-byte -2)
    byte))

(define (%peek)
  (when (= %next-code -2)
    (set! %next-code (let ([byte (%take-byte)]) (if (< byte #x80) byte (%decode byte)))))
  %next-code)

(define (%take)
  (let ([code (%peek)])
    (set! %next-code -2)
    code))

;; Bytes that are not UTF-8 give the replacement character.
(define (%decode first)
  (let ([size
         (cond [(< first #xc2) 0]
               [(< first #xe0) 2]
               [(< first #xf0) 3]
               [(< first #xf5) 4]
               [else 0])])
    (let more ([code (%leading-bits first)] [count 1])
      (if (< count size)
          (let ([byte (%take-byte)])
            (cond [(%continuation? byte) (more (+ (* code 64) (- byte #x80)) (+ count 1))]
                  [else (set! %next-byte byte) #xfffd]))
          (if (and (= (%encoded-size code) size) (or (< code #xd800) (<= #xe000 code #x10ffff)))
              code
              #xfffd)))))

(define-inline (%from-port port)
  (unless (= (%port-stream port) 0) (%fail-expected "an input port" port)))

(define-inline (eof-object) (%eof))

(define-inline (%char-or-eof code) (if (< code 0) (%eof) (%char code)))

(define-inline (read-char) (%char-or-eof (%take)))
(define-inline (read-char port) (%from-port port) (read-char))

(define-inline (peek-char) (%char-or-eof (%peek)))
(define-inline (peek-char port) (%from-port port) (peek-char))

;; The string of a list of codes, last first.
(define (%codes->string codes)
  (let ([result (%new-string (length codes))])
    (do ([i (- (string-length result) 1) (- i 1)] [rest codes (cdr rest)]) ((null? rest) result)
      (string-set! result i (%char (car rest))))))

(define (read-line)
  (if (< (%peek) 0)
      (%eof)
      (let next ([codes '()])
        (let ([code (%take)])
          (when (and (= code 13) (= (%peek) 10)) (%take))
          (case code [(-1 10 13) (%codes->string codes)] [else (next (cons code codes))])))))
(define-inline (read-line port) (%from-port port) (read-line))

;; `%read-item` gives a datum, the end of the file, or void for a closing bracket or a dot, whose
;; code is then here.
(define %punctuation 0)

(define-inline (%punctuation? item) (eq? item (void)))

(define (read)
  (let ([item (%read-item)])
    (if (%punctuation? item) (%fail "the input has a misplaced closing bracket or dot") item)))
(define-inline (read port) (%from-port port) (read))

(define-inline (%fail-at-end) (%fail "the input ends within a datum"))

(define (%read-datum)
  (let ([item (read)])
    (if (eof-object? item) (%fail-at-end) item)))

(define (%read-item)
  (let ([code (%take)])
    (case code
      [(-1) (%eof)]
      [(40 91) (%read-list (if (= code 40) 41 93))]
      [(41 93) (set! %punctuation code)]
      [(39 44 96)
       (let ([keyword (cond [(= code 39) 'quote]
                            [(= code 96) 'quasiquote]
                            [(= (%peek) 64) (%take) 'unquote-splicing]
                            [else 'unquote])])
         (list keyword (%read-datum)))]
      [(59) (let skip () (case (%take) [(-1 10) (%read-item)] [else (skip)]))]
      [(34 124) (let ([text (%read-text code)]) (if (= code 34) text (string->symbol text)))]
      [else
       (case (if (= code 35) (%peek) 0)
         [(40) (%take) (list->vector (%read-list 41))]
         [(59) (%take) (%read-datum) (%read-item)]
         [(124) (%take) (%skip-comment) (%read-item)]
         [(92) (%take) (%read-character)]
         [else (if (<= code 32) (%read-item) (%read-atom (%read-token code)))])])))

(define (%read-list closer)
  (let next ([items '()] [tail '()] [is-ended #f])
    (let ([item (%read-item)])
      (cond [(eof-object? item) (%fail-at-end)]
            [(and (%punctuation? item) (= %punctuation closer)) (%reverse-onto items tail)]
            [(or is-ended (and (%punctuation? item) (or (null? items) (not (= %punctuation 46)))))
             (%fail "the input has a misplaced closing bracket or dot")]
            [(%punctuation? item) (next items (%read-datum) #t)]
            [else (next (cons item items) tail #f)]))))

(define (%skip-comment)
  (let ([code (%take)])
    (cond [(< code 0) (%fail-at-end)]
          [(and (= code 124) (= (%peek) 35)) (%take)]
          [else (when (and (= code 35) (= (%peek) 124)) (%take) (%skip-comment))
                (%skip-comment)])))

(define (%read-token first)
  (do ([codes (list first) (cons (%take) codes)]) ((%delimiter? (%peek)) (%codes->string codes))))

(define (%read-atom token)
  (cond [(%parse-number token 0 10 #f)]
        [(%ends-with? token 0 ".") (set! %punctuation 46)]
        [(not (= (%code-at token 0) 35)) (string->symbol token)]
        [(or (%ends-with? token 1 "t") (%ends-with? token 1 "true")) #t]
        [(or (%ends-with? token 1 "f") (%ends-with? token 1 "false")) #f]
        [else (%fail-expected "a datum in the input" token)]))

(define (%read-character)
  (when (< (%peek) 0) (%fail-at-end))
  (let ([token (%read-token (%take))])
    (let search ([code 0])
      (cond [(= (string-length token) 1) (string-ref token 0)]
            [(= code 128) (%hexadecimal-character token)]
            [(let ([name (%control-name code)]) (and name (%ends-with? token 0 name))) (%char code)]
            [else (search (+ code 1))]))))

(define (%hexadecimal-character token)
  (let ([size (string-length token)])
    (if (and (= (%code-at token 0) 120) (< 1 size) (= (%skip-digits token 1 16) size))
        (integer->char (%parse-digits token 1 size 16 #f))
        (%fail-expected "the name of a character in the input" token))))

(define (%read-text delimiter)
  (let next ([codes '()])
    (let ([code (%take)])
      (cond [(< code 0) (%fail-at-end)]
            [(= code delimiter) (%codes->string codes)]
            [(= code 92) (next (%read-escape codes))]
            [else (next (cons code codes))]))))

;; Adds what an escape sequence stands for to a list of codes.
(define (%read-escape codes)
  (let ([letter (%take)])
    (cond [(case letter
             [(97) 7]
             [(98) 8]
             [(116) 9]
             [(110) 10]
             [(114) 13]
             [(34 92 124) letter]
             [else #f])
           => (lambda (code) (cons code codes))]
          [(= letter 120)
           (let* ([code (char->integer (%hexadecimal-character (%read-token letter)))])
             (if (= (%take) 59) (cons code codes) (%fail "the input has a bad escape sequence")))]
          [(%blank? letter)
           (let skip ([has-ended (= letter 10)])
             (case (%peek)
               [(9 13 32) (%take) (skip has-ended)]
               [(10) (if has-ended codes (begin (%take) (skip #t)))]
               [else codes]))]
          [else (%fail "the input has a bad escape sequence")])))
