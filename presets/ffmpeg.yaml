# FFmpeg's avformat, avcodec, avutil and swscale. Contexts, frames and packets free themselves, and failures raise Error.
module: ffmpeg_cpp
headers:
  - libavformat/avformat.h
  - libavcodec/avcodec.h
  - libavutil/avutil.h
  - libavutil/frame.h
  - libavutil/imgutils.h
  - libavutil/opt.h
  - libswscale/swscale.h
pkg_config: [libavformat, libavcodec, libavutil, libswscale]

skip:
  # Raw memory, and what takes it over.
  - av_{malloc*,calloc,realloc*,free,freep,fast_*alloc*,dynarray*,strdup,strndup,memdup}
  - sws_getCachedContext
  - avio_context_free
  - av_{packet_from_data,packet_add_side_data,stream_add_side_data,init_packet}

frees:
  - avformat_free_context
  - avformat_close_input
  - avcodec_free_context
  - avcodec_parameters_free
  - av_frame_free
  - av_packet_free
  - av_parser_close
  - av_dict_free
  - av_buffer_unref
  - avio_{close,closep}
  - sws_freeContext

rules:
  # FFmpeg copies what it is given, or counts a reference to its data.
  "{av,avcodec,avformat,avio,sws}_*": {keeps: [], message: av_strerror}
  avformat_{open_input,find_stream_info,alloc_output_context2,write_header,seek_file,flush,network_*}: &checked
    {fails: result < 0, status: true}
  avcodec_{open2,send_*,parameters_copy,parameters_to_context,parameters_from_context}: *checked
  av_{write_trailer,interleaved_write_frame,seek_frame,new_packet,packet_ref,dict_set*,dict_copy,opt_set*}: *checked
  av_frame_{get_buffer,make_writable,ref,copy,copy_props}: *checked
  avio_{open,open2,close,closep}: *checked
  av_{find_best_stream,write_frame,image_get_buffer_size,image_copy_to_buffer}: {fails: result < 0, status: false}
  sws_{scale,scale_frame}: {fails: result < 0, status: false}
  # These give 0, or say that there is nothing more for now.
  "{av_read_frame,avcodec_receive_frame,avcodec_receive_packet}":
    fails: result < 0 && result != AVERROR_EOF && result != AVERROR(EAGAIN)
  "{av_frame_alloc,av_frame_clone,av_packet_alloc,avcodec_alloc_context3,avformat_new_stream,sws_getContext}":
    {fails: result == NULL, message: []}

  # Custom I/O. FFmpeg may replace the buffer, and avio_close is only for what avio_open has made.
  avio_alloc_context:
    takes: buffer
    freed_by: av_freep(&self->buffer), avio_context_free(&self)
    on_error: {read_packet: AVERROR_EXTERNAL, write_packet: AVERROR_EXTERNAL, seek: AVERROR_EXTERNAL}
  avio_close: {requires: "!s || s->av_class"}
  avio_closep: {requires: "!*s || (*s)->av_class"}
  avformat_open_input: {freed_by: {ps: avformat_close_input}, defaults: {fmt: nullptr}}
  avformat_alloc_output_context2: {nullable: [oformat, format_name, filename]}
  avformat_new_stream: {defaults: {c: nullptr}}
  av_find_best_stream: {outputs: decoder_ret}
  av_guess_{format,codec}: {nullable: const char *}
  av_guess_frame_rate: {defaults: {frame: nullptr}}
  av_dict_get: {nullable: [m, prev]}
  avcodec_{alloc_context3,open2}: {nullable: codec}
  avcodec_send_frame: {nullable: frame}
  avcodec_send_packet: {nullable: avpkt}
  av_{write_frame,interleaved_write_frame}: {nullable: pkt}
  sws_getContext: {returns: owned, defaults: {srcFilter: nullptr, dstFilter: nullptr, param: nullptr}}

  # A plane reaches to the end of the buffer that holds it.
  AVFrame::data:
    lengths: >-
      av_frame_get_plane_buffer(&self, index)
      ? av_frame_get_plane_buffer(&self, index)->data + av_frame_get_plane_buffer(&self, index)->size - data[index] : 0
  # FFmpeg frees these itself, so they cannot point to Python's memory.
  "{AVCodecContext,AVCodecParameters}::extradata*": {readonly: true}
  AVFormatContext::{streams,nb_streams,url}: {readonly: true}
  AVStream::codecpar: {readonly: true}
