# In the test program, the project's calls to these go through tests/study/sabotage.c, which can make them fail.
SABOTAGED := malloc calloc realloc reallocarray strdup mkdirat linkat symlinkat renameat unlinkat
$(BUILD)/checked/run-tests: private LIBRARIES += $(SABOTAGED:%=-Wl,--wrap=%)
