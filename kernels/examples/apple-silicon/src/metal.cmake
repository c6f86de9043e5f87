enable_language(OBJCXX)
target_sources(logistic PRIVATE src/metal.mm)
target_compile_options(logistic PRIVATE $<$<COMPILE_LANGUAGE:OBJCXX>:-fobjc-arc>)
target_link_libraries(logistic PRIVATE "-framework Foundation" "-framework Metal")
