gpuci_add_layer(gpuci_views)
set_target_properties(gpuci_views PROPERTIES AUTOMOC ON)
target_link_libraries(gpuci_views PUBLIC gpuci_core Qt6::Widgets Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
