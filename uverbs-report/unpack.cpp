#include "uverbs-report/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <vector>

namespace report {
namespace {

using Visit = std::function<void(const Unpacked&)>;

constexpr size_t kBlockSize = 1 << 16;
// An archive can hold itself.
constexpr int kMaxNesting = 4;

// As a stream buffer, it gives the current member. A plain file is an archive of one.
class Archive : public std::streambuf {
 public:
  explicit Archive(std::istream& packed) : packed_(packed) {
    // Not all of libarchive's: some start other programs, and some take text for their own.
    for (auto* support :
         {archive_read_support_filter_bzip2, archive_read_support_filter_compress,
          archive_read_support_filter_gzip, archive_read_support_filter_lz4,
          archive_read_support_filter_lzip, archive_read_support_filter_lzma,
          archive_read_support_filter_xz, archive_read_support_filter_zstd,
          archive_read_support_format_7zip, archive_read_support_format_cpio,
          archive_read_support_format_rar, archive_read_support_format_rar5,
          archive_read_support_format_tar, archive_read_support_format_zip_streamable,
          archive_read_support_format_empty, archive_read_support_format_raw}) {
      support(archive_.get());
    }
    succeeds(archive_read_open(archive_.get(), this, nullptr, read_packed, nullptr));
  }

  // Null at the end, or after an error.
  archive_entry* next_member() {
    archive_entry* member = nullptr;
    setg(nullptr, nullptr, nullptr);
    if (!error_.empty()) return nullptr;
    const int status = archive_read_next_header(archive_.get(), &member);
    return status != ARCHIVE_EOF && succeeds(status) ? member : nullptr;
  }

  bool has_format(int format) const { return archive_format(archive_.get()) == format; }
  const std::string& error() const { return error_; }

  std::string_view start() {
    sgetc();
    return {gptr(), static_cast<size_t>(egptr() - gptr())};
  }

 private:
  int_type underflow() override {
    const la_ssize_t length = archive_read_data(archive_.get(), unpacked_.data(), unpacked_.size());
    if (length < 0) succeeds(ARCHIVE_FATAL);
    if (length <= 0) return traits_type::eof();
    setg(unpacked_.data(), unpacked_.data(), unpacked_.data() + length);
    return traits_type::to_int_type(unpacked_.front());
  }

  static la_ssize_t read_packed(archive* reader, void* self_pointer, const void** block) {
    auto& self = *static_cast<Archive*>(self_pointer);
    *block = self.block_.data();
    self.packed_.read(self.block_.data(), kBlockSize);
    if (!self.packed_.bad()) return self.packed_.gcount();
    archive_set_error(reader, errno, "%s", std::strerror(errno));
    return ARCHIVE_FATAL;
  }

  // A warning is about a member's name or owner.
  bool succeeds(int status) {
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) return true;
    const char* reason = archive_error_string(archive_.get());
    if (error_.empty()) error_ = reason ? reason : "it is damaged";
    return false;
  }

  std::istream& packed_;
  std::vector<char> block_ = std::vector<char>(kBlockSize), unpacked_ = block_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  std::string error_;
};

// NOLINTNEXTLINE(misc-no-recursion): bounded by kMaxNesting
void unpack(const std::string& name, std::istream& packed, int nesting, const Visit& visit,
            const Complaint& complain) {
  if (nesting > kMaxNesting) return complain(name, "lies within too many archives");
  Archive archive(packed);
  while (archive_entry* member = archive.next_member()) {
    std::istream content(&archive);
    if (archive.has_format(ARCHIVE_FORMAT_RAW)) {
      visit({name, archive.start(), content});
    } else if (archive_entry_filetype(member) == AE_IFREG && !archive_entry_hardlink(member)) {
      const char* member_name = archive_entry_pathname(member);
      unpack(name + '/' + (member_name ? member_name : "?"), content, nesting + 1, visit, complain);
    }
  }
  if (!archive.error().empty()) {
    complain(name, "cannot be read: " + archive.error());
  } else if (archive.has_format(ARCHIVE_FORMAT_EMPTY)) {
    visit({name, "", packed});
  }
}

}  // namespace

void unpack(const std::string& path, const Visit& visit, const Complaint& complain) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return complain(path, std::string("cannot be read: ") + std::strerror(errno));
  unpack(path, file, 0, visit, complain);
}

}  // namespace report
