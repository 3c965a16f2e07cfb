(begin
  (set! rax 8)
  (set! rdx (+ r11 rdx))
  (set! rax (* rax 4294967296))
  (set! rsp 1)
  (set! rcx rax))
