// Sparse tensors and graphs.

#include <array>

#include "engine/paddle/legacy/rows.h"
#include "engine/paddle/sparse_tensors.h"

namespace p2o::paddle {
namespace {

constexpr LegacyRow Sparse(std::string_view name, std::string_view canonical, std::string_view renames = "") {
  return {name, canonical, renames, "out", SplitSparseOperands};
}

void SparseSum(Operation& operation) {
  SplitSparseOperands(operation);
  operation.type = operation.FindInput("y_indices") ? "add_coo_coo_sp" : "add_coo_dense_sp";
}

constexpr auto kRows = std::to_array<LegacyRow>({
    {"graph_reindex", "reindex_graph", "HashTable_Value:hashtable_value HashTable_Index:hashtable_index",
     "Reindex_Src Reindex_Dst Out_Nodes"},
    {"graph_sample_neighbors", "", "Col_Ptr:colptr Perm_Buffer:perm_buffer", "Out Out_Count Out_Eids"},
    {"graph_send_ue_recv", "send_ue_recv", "Src_index:src_index Dst_index:dst_index Out_size:out_size"},
    {"graph_send_uv", "send_uv", "", "out"},
    {"weighted_sample_neighbors", "", "", "out_neighbors out_count out_eids"},
    {"sparse_add", "add_coo_coo_sp", "", "out", SparseSum},
    Sparse("sparse_batch_norm", "batch_norm_sp", "data_layout:data_format"),
    Sparse("sparse_conv3d", "conv3d_sp"),
    Sparse("sparse_indices", "indices_sp"),
    Sparse("sparse_isnan", "isnan_coo_sp"),
    Sparse("sparse_relu", "relu_coo_sp"),
    Sparse("sparse_reshape", "reshape_coo_sp"),
    Sparse("sparse_slice", "slice_coo_sp"),
    Sparse("sparse_softmax", "softmax_coo_sp"),
    Sparse("sparse_sparse_coo_tensor", "sparse_coo_tensor_sp"),
    Sparse("sparse_sum", "sum_coo_sp"),
    Sparse("sparse_to_dense", "coo_to_dense_sp"),
    Sparse("sparse_values", "values_coo_sp"),
});

}  // namespace

LegacyRows SparseRows() { return kRows; }

}  // namespace p2o::paddle
