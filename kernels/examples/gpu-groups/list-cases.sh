#!/bin/sh
# Prints the matrix as JSON: every operation that stream.cu defines, at two sizes.
operations=$(sed -n 's/^__global__ void \([a-z]*\)(.*/"\1"/p' stream.cu | paste -s -d , -)
echo "{\"OPERATION\": [$operations], \"MEBIBYTES\": [256, 1024]}"
