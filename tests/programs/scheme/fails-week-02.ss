(letrec ()
  (begin
    (set! rax 5)
    (rax)))
