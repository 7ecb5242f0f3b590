	.file	"<stdin>"
	.text
	.globl	sample                          # -- Begin function sample
	.p2align	4
	.type	sample,@function
sample:
.Lrs4gc_map0_f0:                                 # @sample
	.cfi_startproc
# %bb.0:
	subq	$584, %rsp                      # imm = 0x248
	.cfi_def_cfa_offset 592
	movq	root@GOTPCREL(%rip), %rax
	movq	%rdi, (%rax)
	movq	%rdi, 24(%rsp)
	movq	%rdi, 544(%rsp)
	movl	$4096, 20(%rsp)                 # imm = 0x1000
	leaq	24(%rdi), %rax
	movq	%rdi, 8(%rsp)
	movq	%rax, (%rsp)
	callq	inner@PLT
.Ltmp0:
	movq	(%rsp), %rax
	addq	$584, %rsp                      # imm = 0x248
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	sample, .Lfunc_end0-sample
	.cfi_endproc
                                        # -- End function
	.section	.text.inner,"axG",@progbits,inner,comdat
	.weak	inner                           # -- Begin function inner
	.p2align	4
	.type	inner,@function
inner:
.Lrs4gc_map0_f1:                                  # @inner
	.cfi_startproc
# %bb.0:
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	subq	$16, %rsp
	movq	%rdi, %xmm0
	pshufd	$68, %xmm0, %xmm0               # xmm0 = xmm0[0,1,0,1]
	movdqa	%xmm0, -16(%rbp)
	callq	collect@PLT
.Ltmp1:
	movq	-8(%rbp), %rax
.Ltmp2:
	addq	$16, %rsp
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.Lfunc_end1:
	.size	inner, .Lfunc_end1-inner
	.cfi_endproc
                                        # -- End function
	.type	root,@object                    # @root
	.bss
	.globl	root
	.p2align	3, 0x0
root:
	.quad	0
	.size	root, 8

	.type	.Lrs4gc.globals,@object         # @rs4gc.globals
	.section	rs4gc_globals,"awR",@progbits,unique,1
	.p2align	3, 0x0
.Lrs4gc.globals:
	.byte	1                               # 0x1
	.byte	71                              # 0x47
	.short	0                               # 0x0
	.long	1                               # 0x1
	.quad	root
	.quad	1                               # 0x1
	.quad	8                               # 0x8
	.quad	8                               # 0x8
	.size	.Lrs4gc.globals, 40

	.type	.Lrs4gc.globals.note,@object    # @rs4gc.globals.note
	.section	.note.rs4gc,"aR",@note,unique,2
	.p2align	2, 0x0
.Lrs4gc.globals.note:
	.long	6                               # 0x6
	.long	8                               # 0x8
	.long	2                               # 0x2
	.asciz	"rs4gc\000\000"
	.long	.Lrs4gc.globals-.Lrs4gc.globals.note-20
	.long	.Lrs4gc.globals-.Lrs4gc.globals.note+16
	.size	.Lrs4gc.globals.note, 28

	.section	rs4gc_stackmap,"aR",@progbits
.Lrs4gc_map0_table:
	.byte	1,84,55,77,2,7,62,4,40,0,58,48,0,58,192,8,0,2,58,16,58,0,0,2,62,16,0,0,3,5,3,0
	.byte	3,0,3,4,3,9,3,128,128,128,128,128,64,0,3,3,0,3,0,3,0,0,1,0,0,0
	.section	rs4gc_stackmap,"ao",@progbits,.Lrs4gc_map0_f0
	.byte	1,67
	.uleb128	.Lrs4gc_map0_end1-.Lrs4gc_map0_begin1
.Lrs4gc_map0_begin1:
	.long	.Lrs4gc_map0_table-.
	.long	.Lrs4gc_map0_f0-.
	.uleb128	.Lrs4gc_map0_f0-.Lrs4gc_map0_f0
	.byte	201,4,1
	.uleb128	.Ltmp0-.Lrs4gc_map0_f0
	.byte	2
.Lrs4gc_map0_end1:
	.section	rs4gc_stackmap,"aG",@progbits,inner,comdat
	.byte	1,67
	.uleb128	.Lrs4gc_map0_end2-.Lrs4gc_map0_begin2
.Lrs4gc_map0_begin2:
	.long	.Lrs4gc_map0_table-.
	.long	.Lrs4gc_map0_f1-.
	.uleb128	.Lrs4gc_map0_f1-.Lrs4gc_map0_f1
	.byte	25,2
	.uleb128	.Ltmp1-.Lrs4gc_map0_f1
	.byte	5,1,230,186,239,188,21
	.uleb128	.Ltmp2-.Ltmp1
	.byte	1,2,237,187,239,188,21
.Lrs4gc_map0_end2:
	.section	.note.rs4gc,"aGR",@note,rs4gc.stackmap.note,comdat
	.p2align	2
	.4byte	6, 8, 1
	.asciz	"rs4gc"
	.p2align	2
	.hidden	__start_rs4gc_stackmap
	.hidden	__stop_rs4gc_stackmap
	.4byte	__start_rs4gc_stackmap-.
	.4byte	__stop_rs4gc_stackmap-.

	.section	".note.GNU-stack","",@progbits
