//! The entry points that generated code calls, and the block moves that Rust's `core` needs.
//!
//! Generated code keeps the allocation pointer in `r15`, has `r11` to spare, and does not align its
//! stack; so each entry aligns the stack before it calls Rust.

use core::arch::global_asm;

use crate::abi::{MOST_WATCHED, YOUNG_BIT};
use crate::{backtrace, heap, io, maths, stack};

/// Defines functions that give the addresses of labels in the assembly below.
macro_rules! addresses {
    ($($name:ident = $label:ident;)*) => {$(
        pub fn $name() -> usize {
            unsafe extern "C" {
                static mut $label: u8;
            }
            &raw mut $label as usize
        }
    )*};
}

addresses! {
    heap_limit = lectern_heap_limit;
    stack_limit = lectern_stack_limit;
    exception = lectern_exception;
    watermark = lectern_watermark;
}

// These do nothing, and are there for a debugger to stop at.
// SAFETY: each is a bare `ret` below.
unsafe extern "sysv64" {
    pub safe fn lectern_collecting(watched: &mut [usize; MOST_WATCHED]);
    pub safe fn lectern_collected(watched: &mut [usize; MOST_WATCHED]);
    pub safe fn lectern_unhandled(exception: usize);
}

/// Calls a function of Rust's on an aligned stack, and describes that frame for debuggers.
macro_rules! aligned {
    ($function:literal) => {
        concat!(
            "push rbp; .cfi_adjust_cfa_offset 8; .cfi_offset rbp, -16;",
            "mov rbp, rsp; .cfi_def_cfa_register rbp; and rsp, -16; call ",
            $function,
            "; leave; .cfi_def_cfa rsp, 8; .cfi_restore rbp;"
        )
    };
}

/// Defines the entries that only pass their arguments on.
macro_rules! plain_entries {
    ($($label:literal => $function:path,)*) => {
        global_asm!(
            ".section .text.lectern,\"axR\"",
            $(concat!($label, ": .cfi_startproc;", aligned!("{}"), "ret; .cfi_endproc"),)*
            $(sym $function,)*
        );
    };
}

plain_entries! {
    "lectern_host_write" => io::write,
    "lectern_host_write_byte" => io::write_byte,
    "lectern_host_read_byte" => io::read_byte,
    "lectern_exit" => io::exit,
    "lectern_host_argument_count" => io::argument_count,
    "lectern_host_argument_byte" => io::argument_byte,
    "lectern_host_sin" => maths::sin,
    "lectern_host_cos" => maths::cos,
    "lectern_host_tan" => maths::tan,
    "lectern_host_exp" => maths::exp,
    "lectern_host_log" => maths::log,
    "lectern_host_atan2" => maths::atan2,
    "lectern_host_pow" => maths::pow,
    "lectern_host_remember" => heap::remember_elements,
    "lectern_host_stack_allocate" => stack::allocate_array,
    "lectern_host_stack_mark" => stack::mark_arrays,
    "lectern_host_stack_release" => stack::release_arrays,
    "lectern_host_stack_overflow" => io::stack_overflow,
    "lectern_host_heap_exhausted" => io::out_of_memory,
}

global_asm!(
    r#"
    .section .bss.lectern,"awR",@nobits
    .balign 8
    .globl lectern_heap_limit, lectern_stack_limit, lectern_exception, lectern_watermark, _start
lectern_heap_limit:  .zero 8
lectern_stack_limit: .zero 8
lectern_exception:   .zero 8
    .globl lectern_watermarks, lectern_output
    .set lectern_watermarks, {watermarks}
    .set lectern_output, {output}

    // Saves every register, the general ones by number from rsp, and aligns the stack. The return
    // address is then at rbx + 256, until `restore_all`.
    .macro each_register move_general, move_float
        .set number, 0
        .irp reg, rax,rcx,rdx,rbx,r11,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
            \move_general \reg, 8*number
            .set number, number + 1
        .endr
        .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14
            \move_float xmm\n, 128+8*\n
        .endr
    .endm
    .macro put reg, at;  mov [rsp + \at], \reg;   .endm
    .macro putf reg, at; movsd [rsp + \at], \reg; .endm
    .macro get reg, at;  mov \reg, [rsp + \at];   .endm
    .macro getf reg, at; movsd \reg, [rsp + \at]; .endm
    .macro save_all
        sub rsp, 256
        .cfi_adjust_cfa_offset 256
        each_register put, putf
        .cfi_rel_offset rbx, 8*3
        mov rbx, rsp
        .cfi_def_cfa_register rbx
        and rsp, -16
    .endm
    .macro restore_all
        mov rsp, rbx
        .cfi_def_cfa_register rsp
        each_register get, getf
        .cfi_restore rbx
        lea rsp, [rsp + 256]
        .cfi_adjust_cfa_offset -256
    .endm

    .section .text.lectern,"axR"
    // edi: the program's descriptor.
_start:
lectern_start:
    .cfi_startproc
    .cfi_undefined rip
    mov rsi, rsp
    mov ebx, edi
    call {start}
    mov rsp, rax
    xor r15d, r15d
    mov eax, [rbx]
lectern_started:
    call rax
    mov edi, eax
    call lectern_exit
    .cfi_endproc

    // edi: the status, whose top bit tells of a run-time error if the rest is 1.
lectern_host_exit:
    .cfi_startproc
    cmp edi, 0x80000001
    jne lectern_exit
lectern_failed:
    mov rdi, rsp
    "#, aligned!("{print_and_exit}"), r#"
    .cfi_endproc

    // Where a debugger stops the program, and how it makes system calls in the program's name.
    .globl lectern_collecting, lectern_collected, lectern_unhandled
    .cfi_startproc
lectern_collecting: ret
lectern_collected: ret
lectern_unhandled: ret
lectern_system_call: syscall
    .cfi_endproc

    // r11: the size, which r15 has been moved on by. Sets the zero flag if the heap is exhausted.
lectern_refill:
    .cfi_startproc
    save_all
    mov rdi, r11
    mov rsi, rbx
    mov rdx, r15
    sub rdx, r11
    lea rcx, [rbx + 256]
    call {refill}
    mov [rbx + 8*15], rdx
    test rax, rax
    restore_all
    ret
    .cfi_endproc

lectern_host_allocate:
    .cfi_startproc
    // A small object that fits with room to spare is zeroed 32 bytes at a time.
    lea rdx, [r15 + rsi + 7 + 32]
    cmp rsi, 256
    ja 3f
    cmp rdx, [rip + lectern_heap_limit]
    ja 3f
    mov rax, r15
    mov rcx, r15
    lea r15, [rdx - 32]
    and r15, -8
    xorps xmm0, xmm0
2:  movups [rcx], xmm0
    movups [rcx + 16], xmm0
    add rcx, 32
    cmp rcx, r15
    jb 2b
    mov [rax], rdi
    ret
3:  mov rdx, r15
    mov rcx, rsp
    "#, aligned!("{allocate}"), r#"
    mov r15, rdx
    ret
    .cfi_endproc

    // r11: a slot outside the nursery that is about to get a young pointer. It need not be
    // remembered again if it holds a young pointer already, or was the last to be remembered.
lectern_remember:
    .cfi_startproc
    push rax
    .cfi_adjust_cfa_offset 8
    mov rax, [r11]
    test al, 1
    jnz 3f
    bt rax, {young}
    jc 2f
3:  mov rax, [rip + {remembered} + 8]
    cmp rax, [rip + {remembered} + 16]
    je 5f
    shl rax, 3
    jz 4f
    add rax, [rip + {remembered}]
    cmp r11, [rax - 8]
    je 2f
    sub rax, [rip + {remembered}]
4:  add rax, [rip + {remembered}]
    mov [rax], r11
    inc qword ptr [rip + {remembered} + 8]
2:  pop rax
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_adjust_cfa_offset 8
5:  save_all
    call {make_room}
    restore_all
    jmp 3b
    .cfi_endproc

    // rdi: the exception.
lectern_raise:
    .cfi_startproc
    mov [rip + lectern_exception], rdi
    mov rdi, rsp
    "#, aligned!("{find_handler}"), r#"
    mov rsp, rax
lectern_unwound:
    .cfi_def_cfa rsp, 0
    .cfi_register rip, rdx
    jmp rdx
    .cfi_endproc

    // Returned to in place of a caller: takes the last watermark away, and goes on to the caller.
    // The back end describes its frame, which debuggers look up by the byte before it.
lectern_watermark_frame:
    nop
lectern_watermark:
    dec qword ptr [rip + {watermarks} + 8]
    mov r11, [rip + {watermarks} + 8]
    shl r11, 4
    add r11, [rip + {watermarks}]
    jmp [r11]
lectern_watermark_end:
    "#,
    output = sym io::OUTPUT,
    print_and_exit = sym backtrace::print_and_exit,
    young = const YOUNG_BIT,
    start = sym crate::start,
    refill = sym heap::refill,
    allocate = sym heap::allocate,
    remembered = sym heap::REMEMBERED,
    make_room = sym heap::make_room_to_remember,
    find_handler = sym stack::find_handler,
    watermarks = sym stack::WATERMARKS,
);

// Short blocks are done as two pieces that may overlap, since `rep` takes long to start.
global_asm!(
    r#"
    .section .text.lectern,"axR"
    .globl memcpy, memmove, memset
    .balign 16
lectern_host_move_memory:
memcpy:
memmove:
    .cfi_startproc
    mov rax, rdi
    cmp rdx, 16
    jae 5f
    cmp edx, 4
    jae 3f
    test edx, edx
    jz 2f
    movzx ecx, byte ptr [rsi]
    movzx r8d, byte ptr [rsi + rdx - 1]
    mov r9d, edx
    shr r9d, 1
    movzx esi, byte ptr [rsi + r9]
    mov [rdi], cl
    mov [rdi + r9], sil
    mov [rdi + rdx - 1], r8b
2:  ret
3:  cmp edx, 8
    jae 4f
    mov ecx, [rsi]
    mov esi, [rsi + rdx - 4]
    mov [rdi], ecx
    mov [rdi + rdx - 4], esi
    ret
4:  mov rcx, [rsi]
    mov rsi, [rsi + rdx - 8]
    mov [rdi], rcx
    mov [rdi + rdx - 8], rsi
    ret
5:  movups xmm0, [rsi]
    movups xmm1, [rsi + rdx - 16]
    lea rcx, [rdx - 16]
    mov r8, rdi
    sub r8, rsi
    cmp r8, rdx
    jb 7f
    neg r8
    cmp r8, rdx
    cmovae r8, rdx
    cmp r8, 512
    jae 9f
    xor r8d, r8d
6:  movups xmm2, [rsi + r8]
    movups [rdi + r8], xmm2
    add r8, 16
    cmp r8, rcx
    jb 6b
    jmp 8f
7:  movups xmm2, [rsi + rcx]
    movups [rdi + rcx], xmm2
    sub rcx, 16
    jg 7b
8:  movups [rdi], xmm0
    movups [rdi + rdx - 16], xmm1
    ret
9:  mov rcx, rdx
    rep movsb
    ret

    .balign 16
lectern_host_zero_memory:
    mov rdx, rsi
    xor esi, esi
memset:
    mov r8, rdi
    movzx eax, sil
    lea rcx, [rdx - 8]
    cmp rcx, 256
    jae 4f
    mov rsi, 0x0101010101010101
    imul rax, rsi
2:  mov [rdi + rcx], rax
    sub rcx, 8
    jg 2b
    mov [rdi], rax
3:  mov rax, r8
    ret
4:  test rdx, rdx
    jz 3b
    mov rcx, rdx
    rep stosb
    jmp 3b
    .cfi_endproc
    "#
);
