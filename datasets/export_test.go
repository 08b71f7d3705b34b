package datasets

// SetPartRows lowers the row limit of parts.
func (w *Writer) SetPartRows(rows int64) { w.partRows = rows }
