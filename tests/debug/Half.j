.class public Half
.super java/lang/Object

.method static share(II)I
    .limit stack 2
    .limit locals 2
    .var 0 is whole I from Begin to End
    .var 1 is parts I from Begin to End
Begin:
    iload_0
    iload_1
    idiv
End:
    ireturn
.end method

.method public static main([Ljava/lang/String;)V
    .limit stack 2
    .limit locals 2
    bipush 84
    iconst_2
    invokestatic Half/share(II)I
    istore_1
    iload_1
    iconst_0
    invokestatic Half/share(II)I
    pop
    return
.end method
