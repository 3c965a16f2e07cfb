.class public Slots
.super java/lang/Object

.method public static main([Ljava/lang/String;)V
    ldc 2.5
    fstore_1
    iconst_0
    istore_2
    goto Test
Again:
    getstatic java/lang/System/out Ljava/io/PrintStream;
    iload_2
    ldc "round"
    swap
    pop
    invokevirtual java/io/PrintStream/println(Ljava/lang/String;)V
    iinc 2 1
Test:
    iload_2
    i2f
    fload_1
    fcmpl
    iflt Again
    iload_2
    istore_1
    ldc2_w 9
    lstore_1
    return
.end method
