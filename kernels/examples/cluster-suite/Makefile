CXXFLAGS = -std=c++17 -O2 -pthread

all: histogram heat collatz

%: src/%.cc src/suite.h
	$(CXX) $(CXXFLAGS) $< -o $@
