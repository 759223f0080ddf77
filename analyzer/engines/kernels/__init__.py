"""Arrays and compiled loops that serve every engine. Compiled code is cached by the text of the `kernels` folders."""
