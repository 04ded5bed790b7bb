lanewise_test_program(base_tests FOLDERS base ROOMS base)
