	.file	"<stdin>"
	.text
	.globl	large                           # -- Begin function large
	.p2align	4
	.type	large,@function
large:                                  # @large
	.cfi_startproc
# %bb.0:
	pushq	%rbx
	.cfi_def_cfa_offset 16
	subq	$33024, %rsp                    # imm = 0x8100
	.cfi_def_cfa_offset 33040
	.cfi_offset %rbx, -16
	#APP
	#NO_APP
	movq	%rdi, 8(%rsp)
	#APP
	#NO_APP
	leaq	16(%rsp), %rbx
	movl	$33008, %edx                    # imm = 0x80F0
	movq	%rbx, %rdi
	xorl	%esi, %esi
	callq	memset@PLT
	movq	%rbx, %rdi
	callq	lend@PLT
.Ltmp0:
	movq	8(%rsp), %rax
	addq	$33024, %rsp                    # imm = 0x8100
	.cfi_def_cfa_offset 16
	popq	%rbx
	.cfi_def_cfa_offset 8
	retq
.Lfunc_end0:
	.size	large, .Lfunc_end0-large
	.cfi_endproc
                                        # -- End function
	.section	.llvm_stackmaps,"a",@progbits
__LLVM_StackMaps:
	.byte	3
	.byte	0
	.short	0
	.long	1
	.long	1
	.long	1
	.quad	large
	.quad	33032
	.quad	1
	.quad	2882400000
	.quad	8246992961297317890
	.long	.Ltmp0-large
	.short	0
	.short	23
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	20
	.byte	5
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	3
	.byte	2
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	8
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	1
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	264
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	1
	.byte	2
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	16
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	1
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	0
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	264
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	1
	.byte	2
	.byte	0
	.short	8
	.short	7
	.short	0
	.long	16
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	9008
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	1000
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	24
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	776
	.byte	4
	.byte	0
	.short	8
	.short	0
	.short	0
	.long	5
	.p2align	3, 0x0
	.short	0
	.short	0
	.p2align	3, 0x0

	.section	".note.GNU-stack","",@progbits
