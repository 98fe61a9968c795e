// Generated from the protos by `npm run types`. Do not edit.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Commands: {
            preview_html: {
                arguments: {
                    file_path?: string | null;
                    html?: string | null;
                    html_base64?: string | null;
                    port?: number | null;
                    watch?: boolean | null;
                    write_back?: boolean | null;
                    name?: string | null;
                    assets?: {
                        path: string;
                        content_base64?: string | null;
                        offset?: number | null;
                        remove?: boolean | null;
                    }[] | null;
                    root?: string | null;
                    page_path?: string | null;
                    in_project?: boolean | null;
                    url?: string | null;
                    label?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["PreviewHtmlResponse"];
            };
            close_preview: {
                arguments: {
                    session_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["ClosePreviewResponse"];
            };
            get_document_outline: {
                arguments: {
                    version_id: string;
                    max_depth?: number | null;
                    selector?: string | null;
                    path?: string | null;
                };
                reply: components["schemas"]["GetDocumentOutlineResponse"];
            };
            get_region: {
                arguments: {
                    version_id: string;
                    selector: string;
                    max_chars?: number | null;
                    path?: string | null;
                };
                reply: components["schemas"]["GetRegionResponse"];
            };
            get_dom_snapshot: {
                arguments: {
                    version_id: string;
                    selector?: string | null;
                    path?: string | null;
                };
                reply: components["schemas"]["GetDomSnapshotResponse"];
            };
            find_elements: {
                arguments: {
                    version_id: string;
                    text?: string | null;
                    css?: string | null;
                    limit?: number | null;
                    cursor?: string | null;
                    path?: string | null;
                };
                reply: components["schemas"]["FindElementsResponse"];
            };
            inspect_page: {
                arguments: {
                    version_id?: string | null;
                    html?: string | null;
                    view?: "graph" | "compact" | "content" | "webmcp" | "validate" | "openai" | "anthropic" | "mcp" | "elements" | null;
                    intent?: string | null;
                    origin?: string | null;
                    path?: string | null;
                };
                reply: components["schemas"]["InspectPageResponse"];
            };
            prepare_action: {
                arguments: {
                    version_id?: string | null;
                    html?: string | null;
                    tool: string;
                    target?: string | null;
                    args?: unknown;
                    origin: string;
                    path?: string | null;
                };
                reply: components["schemas"]["PrepareActionResponse"];
            };
            get_activity: {
                arguments: {
                    after_seq?: number | null;
                    limit?: number | null;
                    session_id?: string | null;
                };
                reply: components["schemas"]["GetActivityResponse"];
            };
            list_sessions: {
                arguments: {
                    limit?: number | null;
                    cursor?: string | null;
                    search?: string | null;
                    needs_me?: boolean | null;
                    needs_agent?: boolean | null;
                    label?: string | null;
                    session_ids?: string[] | null;
                };
                reply: components["schemas"]["ListSessionsResponse"];
            };
            resume_preview: {
                arguments: {
                    session_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["ResumePreviewResponse"];
            };
            preview_upload: {
                arguments: {
                    files: {
                        path: string;
                        content_base64?: string | null;
                        offset?: number | null;
                        remove?: boolean | null;
                    }[];
                    page?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["PreviewUploadResponse"];
            };
            get_home_url: {
                arguments: Record<string, never>;
                reply: components["schemas"]["GetHomeUrlResponse"];
            };
            delete_session: {
                arguments: {
                    session_id: string;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["DeleteSessionResponse"];
            };
            put_assets: {
                arguments: {
                    session_id?: string | null;
                    assets: {
                        path: string;
                        content_base64?: string | null;
                        offset?: number | null;
                        remove?: boolean | null;
                    }[];
                    expected_version_id?: string | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["PutAssetsResponse"];
            };
            list_assets: {
                arguments: {
                    version_id: string;
                };
                reply: components["schemas"]["ListAssetsResponse"];
            };
            get_limits: {
                arguments: Record<string, never>;
                reply: components["schemas"]["GetLimitsResponse"];
            };
            list_files: {
                arguments: {
                    version_id: string;
                    kind?: "page" | "stylesheet" | "script" | "image" | "other" | null;
                };
                reply: components["schemas"]["ListFilesResponse"];
            };
            get_styles: {
                arguments: {
                    version_id: string;
                    selector: string;
                    path?: string | null;
                    properties?: string[] | null;
                    viewport?: {
                        width: number;
                        height: number;
                    } | null;
                };
                reply: components["schemas"]["GetStylesResponse"];
            };
            screenshot: {
                arguments: {
                    version_id: string;
                    selector?: string | null;
                    viewport?: {
                        width: number;
                        height: number;
                    } | null;
                    fragment?: string | null;
                    path?: string | null;
                };
                reply: components["schemas"]["ScreenshotResponse"];
            };
            get_image: {
                arguments: {
                    image_id: string;
                };
                reply: components["schemas"]["GetImageResponse"];
            };
            submit_annotations: {
                arguments: {
                    version_id: string;
                    annotations?: {
                        anchor_element?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        } | null;
                        comment?: string | null;
                        region?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                        hit_elements?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        }[] | null;
                        kind?: "element" | "text" | "region" | "page" | null;
                        more_anchors?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        }[] | null;
                        viewport?: {
                            width: number;
                            height: number;
                        } | null;
                        ink?: {
                            points?: {
                                x?: number | null;
                                y?: number | null;
                            }[] | null;
                        }[] | null;
                        fragment?: string | null;
                        attachments?: {
                            content_base64?: string | null;
                            image_id?: string | null;
                            name?: string | null;
                        }[] | null;
                        script_made?: boolean | null;
                        draft_id?: string | null;
                        path?: string | null;
                        rendered?: {
                            selector?: string | null;
                            text?: string | null;
                            html?: string | null;
                            rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            point?: {
                                x?: number | null;
                                y?: number | null;
                            } | null;
                        } | null;
                    }[] | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SubmitAnnotationsResponse"];
            };
            wait_for_submission: {
                arguments: {
                    session_id?: string | null;
                    after_seq?: number | null;
                    timeout_s?: number | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["WaitForSubmissionResponse"];
            };
            get_annotations: {
                arguments: {
                    version_id: string;
                    status?: "pending" | "resolved" | null;
                    all?: boolean | null;
                    limit?: number | null;
                    cursor?: string | null;
                };
                reply: components["schemas"]["GetAnnotationsResponse"];
            };
            get_annotation_screenshot: {
                arguments: {
                    version_id: string;
                    annotation_id: string;
                };
                reply: components["schemas"]["GetAnnotationScreenshotResponse"];
            };
            export_annotations: {
                arguments: {
                    version_id: string;
                    format?: "markdown" | "json" | null;
                    include_screenshots?: boolean | null;
                    all?: boolean | null;
                    limit?: number | null;
                    cursor?: string | null;
                };
                reply: components["schemas"]["ExportAnnotationsResponse"];
            };
            resolve_annotation: {
                arguments: {
                    annotation_id: string;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ResolveAnnotationResponse"];
            };
            reply_to_annotation: {
                arguments: {
                    annotation_id: string;
                    message?: string | null;
                    ask?: boolean | null;
                    from?: "agent" | "reviewer" | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ReplyToAnnotationResponse"];
            };
            reopen_annotation: {
                arguments: {
                    annotation_id: string;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ReopenAnnotationResponse"];
            };
            drop_annotation: {
                arguments: {
                    annotation_id: string;
                    retry?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["DropAnnotationResponse"];
            };
            accept_annotation: {
                arguments: {
                    annotation_id: string;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["AcceptAnnotationResponse"];
            };
            retry_annotation: {
                arguments: {
                    annotation_id: string;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["RetryAnnotationResponse"];
            };
            reanchor_annotation: {
                arguments: {
                    annotation_id: string;
                    anchor_element: {
                        selector?: string | null;
                        quote?: {
                            exact: string;
                            prefix?: string | null;
                            suffix?: string | null;
                        } | null;
                        node?: number | null;
                        boundingRect?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                        nodePreview?: {
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        } | null;
                        tag?: string | null;
                        outerHtmlSummary?: string | null;
                        capture_id?: string | null;
                        bounding_rect?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                    };
                    version_id?: string | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ReanchorAnnotationResponse"];
            };
            revert_annotation: {
                arguments: {
                    annotation_id: string;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["RevertAnnotationResponse"];
            };
            finish_review: {
                arguments: {
                    session_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["FinishReviewResponse"];
            };
            get_presence: {
                arguments: {
                    session_id?: string | null;
                };
                reply: components["schemas"]["GetPresenceResponse"];
            };
            save_draft: {
                arguments: {
                    version_id: string;
                    annotation: {
                        anchor_element?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        } | null;
                        comment?: string | null;
                        region?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                        hit_elements?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        }[] | null;
                        kind?: "element" | "text" | "region" | "page" | null;
                        more_anchors?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        }[] | null;
                        viewport?: {
                            width: number;
                            height: number;
                        } | null;
                        ink?: {
                            points?: {
                                x?: number | null;
                                y?: number | null;
                            }[] | null;
                        }[] | null;
                        fragment?: string | null;
                        attachments?: {
                            content_base64?: string | null;
                            image_id?: string | null;
                            name?: string | null;
                        }[] | null;
                        script_made?: boolean | null;
                        draft_id?: string | null;
                        path?: string | null;
                        rendered?: {
                            selector?: string | null;
                            text?: string | null;
                            html?: string | null;
                            rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            point?: {
                                x?: number | null;
                                y?: number | null;
                            } | null;
                        } | null;
                    };
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SaveDraftResponse"];
            };
            list_drafts: {
                arguments: {
                    session_id?: string | null;
                };
                reply: components["schemas"]["ListDraftsResponse"];
            };
            delete_draft: {
                arguments: {
                    draft_id: string;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["DeleteDraftResponse"];
            };
            apply_patch: {
                arguments: {
                    version_id: string;
                    patches?: {
                        selector?: string | null;
                        action: "replace" | "delete" | "insert_before" | "insert_after" | "prepend" | "append" | "modify_style" | "set_text" | "replace_text" | "set_attribute" | "remove_attribute" | "move" | "add_file";
                        content?: string | null;
                        old_content?: string | null;
                        quote?: {
                            exact: string;
                            prefix?: string | null;
                            suffix?: string | null;
                        } | null;
                        annotation_id?: string | null;
                        name?: string | null;
                        destination?: string | null;
                        position?: "before" | "after" | "prepend" | "append" | null;
                        path?: string | null;
                        rule?: string | null;
                        all?: boolean | null;
                        count?: number | null;
                        image_id?: string | null;
                        oldContent?: string | null;
                        annotationId?: string | null;
                    }[] | null;
                    verify?: boolean | null;
                    atomic?: boolean | null;
                    fork?: boolean | null;
                    require_verified?: boolean | null;
                    expect?: string[] | null;
                    fragment?: string | null;
                    resolve?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ApplyPatchResponse"];
            };
            record_edit: {
                arguments: {
                    session_id?: string | null;
                    annotation_ids: string[];
                    paths?: string[] | null;
                    summary?: string | null;
                    verify?: boolean | null;
                    expect?: string[] | null;
                    resolve?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["RecordEditResponse"];
            };
            preview_patch: {
                arguments: {
                    version_id: string;
                    patches?: {
                        selector?: string | null;
                        action: "replace" | "delete" | "insert_before" | "insert_after" | "prepend" | "append" | "modify_style" | "set_text" | "replace_text" | "set_attribute" | "remove_attribute" | "move" | "add_file";
                        content?: string | null;
                        old_content?: string | null;
                        quote?: {
                            exact: string;
                            prefix?: string | null;
                            suffix?: string | null;
                        } | null;
                        annotation_id?: string | null;
                        name?: string | null;
                        destination?: string | null;
                        position?: "before" | "after" | "prepend" | "append" | null;
                        path?: string | null;
                        rule?: string | null;
                        all?: boolean | null;
                        count?: number | null;
                        image_id?: string | null;
                        oldContent?: string | null;
                        annotationId?: string | null;
                    }[] | null;
                    include_html?: boolean | null;
                    verify?: boolean | null;
                    atomic?: boolean | null;
                    expect?: string[] | null;
                    fragment?: string | null;
                };
                reply: components["schemas"]["PreviewPatchResponse"];
            };
            fix_wording: {
                arguments: {
                    version_id: string;
                    anchor_element: {
                        selector?: string | null;
                        quote?: {
                            exact: string;
                            prefix?: string | null;
                            suffix?: string | null;
                        } | null;
                        node?: number | null;
                        boundingRect?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                        nodePreview?: {
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        } | null;
                        tag?: string | null;
                        outerHtmlSummary?: string | null;
                        capture_id?: string | null;
                        bounding_rect?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                    };
                    new_text: string;
                    old_text?: string | null;
                    path?: string | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["FixWordingResponse"];
            };
            get_version_history: {
                arguments: {
                    session_id?: string | null;
                    limit?: number | null;
                    cursor?: string | null;
                };
                reply: components["schemas"]["GetVersionHistoryResponse"];
            };
            create_version: {
                arguments: {
                    parent_id: string;
                    html_content: string;
                    metadata?: {
                        agent?: string | null;
                        promptSummary?: string | null;
                        prompt_summary?: string | null;
                    } | null;
                    fork?: boolean | null;
                    path?: string | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["CreateVersionResponse"];
            };
            checkout_version: {
                arguments: {
                    version_id: string;
                    keep_annotations?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["CheckoutVersionResponse"];
            };
            fork_version: {
                arguments: {
                    version_id: string;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ForkVersionResponse"];
            };
            compare_versions: {
                arguments: {
                    version_a: string;
                    version_b: string;
                    path?: string | null;
                };
                reply: components["schemas"]["CompareVersionsResponse"];
            };
            verify_versions: {
                arguments: {
                    version_a: string;
                    version_b: string;
                    expect?: string[] | null;
                    fragment?: string | null;
                };
                reply: components["schemas"]["VerifyVersionsResponse"];
            };
            export_version: {
                arguments: {
                    version_id: string;
                    offset?: number | null;
                    max_bytes?: number | null;
                    asset?: string | null;
                    path?: string | null;
                    format?: "file" | "zip" | null;
                };
                reply: components["schemas"]["ExportVersionResponse"];
            };
            sync_source: {
                arguments: {
                    session_id?: string | null;
                    html_base64: string;
                    expected_version_id: string;
                    path?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SyncSourceResponse"];
            };
            get_branch: {
                arguments: {
                    session_id?: string | null;
                };
                reply: components["schemas"]["GetBranchResponse"];
            };
            start_run: {
                arguments: {
                    base_version_id: string;
                    session_id?: string | null;
                    ttl_s?: number | null;
                    exclusive?: boolean | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["StartRunResponse"];
            };
            report_step: {
                arguments: {
                    run_id: string;
                    kind: "thinking" | "tool" | "note";
                    summary: string;
                    detail?: unknown;
                    ok?: boolean | null;
                    idempotency_key?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ReportStepResponse"];
            };
            finish_run: {
                arguments: {
                    run_id: string;
                    status: "committed" | "failed" | "cancelled";
                    output_version_id?: string | null;
                    failure?: {
                        reason?: string | null;
                        message?: string | null;
                        offending_annotation_ids?: string[] | null;
                        offendingAnnotationIds?: string[] | null;
                    } | null;
                    idempotency_key?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["FinishRunResponse"];
            };
            get_run: {
                arguments: {
                    run_id: string;
                    after_seq?: number | null;
                    limit?: number | null;
                };
                reply: components["schemas"]["GetRunResponse"];
            };
            cancel_run: {
                arguments: {
                    run_id: string;
                    idempotency_key?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["CancelRunResponse"];
            };
            create_sketch: {
                arguments: {
                    name?: string | null;
                    napkin?: string | null;
                    relay?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["CreateSketchResponse"];
            };
            napkin_describe: {
                arguments: {
                    session_id?: string | null;
                    frameId?: string | null;
                    frame_id?: string | null;
                };
                reply: components["schemas"]["NapkinDescribeResponse"];
            };
            napkin_apply_operations: {
                arguments: {
                    session_id?: string | null;
                    operations: ({
                        type: "addFrame";
                        name?: string;
                        frameType?: "phone" | "tablet" | "desktop" | "custom";
                        x?: number;
                        y?: number;
                        width?: number;
                        height?: number;
                    } | {
                        type: "moveFrame";
                        frameId: string;
                        x: number;
                        y: number;
                    } | {
                        type: "resizeFrame";
                        frameId: string;
                        width: number;
                        height: number;
                    } | {
                        type: "updateFrame";
                        frameId: string;
                        patch: {
                            name?: string;
                            frameType?: "phone" | "tablet" | "desktop" | "custom";
                            x?: number;
                            y?: number;
                            width?: number;
                            height?: number;
                            hideBackdrop?: boolean;
                            backdrop?: null;
                        };
                    } | {
                        type: "deleteFrame";
                        frameId: string;
                    } | {
                        type: "addElement";
                        frameId: string;
                        blockType: "heading" | "text" | "button" | "link" | "image" | "video" | "icon" | "avatar" | "badge" | "divider" | "input" | "textarea" | "search" | "select" | "checkbox" | "radio" | "toggle" | "slider" | "navigation" | "tabs" | "breadcrumb" | "pagination" | "list" | "table" | "chart" | "map" | "progress" | "alert" | "card" | "section" | "form" | "modal" | "footer";
                        x: number;
                        y: number;
                        label?: string;
                        width?: number;
                        height?: number;
                        fontSize?: number;
                        align?: "left" | "center" | "right";
                        active?: boolean;
                        layer?: number;
                    } | {
                        type: "moveElement";
                        frameId: string;
                        elementId: string;
                        x: number;
                        y: number;
                        toFrameId?: string;
                    } | {
                        type: "resizeElement";
                        frameId: string;
                        elementId: string;
                        width: number;
                        height: number;
                    } | {
                        type: "updateElement";
                        frameId: string;
                        elementId: string;
                        patch: {
                            label?: string;
                            blockType?: "heading" | "text" | "button" | "link" | "image" | "video" | "icon" | "avatar" | "badge" | "divider" | "input" | "textarea" | "search" | "select" | "checkbox" | "radio" | "toggle" | "slider" | "navigation" | "tabs" | "breadcrumb" | "pagination" | "list" | "table" | "chart" | "map" | "progress" | "alert" | "card" | "section" | "form" | "modal" | "footer";
                            x?: number;
                            y?: number;
                            width?: number;
                            height?: number;
                            fontSize?: number;
                            align?: "left" | "center" | "right";
                            active?: boolean;
                            layer?: number;
                        };
                    } | {
                        type: "deleteElement";
                        frameId: string;
                        elementId: string;
                    } | {
                        type: "addNote";
                        frameId: string;
                        bounds: {
                            x: number;
                            y: number;
                            width: number;
                            height: number;
                        };
                        elementId?: string;
                        intent?: string;
                        note?: string;
                    } | {
                        type: "updateNote";
                        noteId: string;
                        patch: {
                            note?: string;
                            intent?: string;
                            bounds?: {
                                x: number;
                                y: number;
                                width: number;
                                height: number;
                            };
                            elementId?: string;
                        };
                        frameId?: string;
                    } | {
                        type: "deleteNote";
                        noteId: string;
                        frameId?: string;
                    } | {
                        type: "addFlow";
                        fromFrameId: string;
                        toFrameId: string;
                        elementId?: string;
                        intent?: string;
                    } | {
                        type: "updateFlow";
                        flowId: string;
                        patch: {
                            intent?: string;
                            fromFrameId?: string;
                            elementId?: string;
                            toFrameId?: string;
                        };
                    } | {
                        type: "deleteFlow";
                        flowId: string;
                    } | {
                        type: "addCanvasItem";
                        kind: "container" | "text";
                        x: number;
                        y: number;
                        width?: number;
                        height?: number;
                        text?: string;
                        fontSize?: number;
                    } | {
                        type: "updateCanvasItem";
                        itemId: string;
                        patch: {
                            text?: string;
                            x?: number;
                            y?: number;
                            width?: number;
                            height?: number;
                            fontSize?: number;
                        };
                    } | {
                        type: "deleteCanvasItem";
                        itemId: string;
                    })[];
                    by_hand?: boolean | null;
                    include_description?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["NapkinApplyOperationsResponse"];
            };
            napkin_undo: {
                arguments: {
                    session_id?: string | null;
                    any_author?: boolean | null;
                    skip?: number | null;
                    version_id?: string | null;
                    include_description?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["NapkinUndoResponse"];
            };
            napkin_redo: {
                arguments: {
                    session_id?: string | null;
                    any_author?: boolean | null;
                    skip?: number | null;
                    version_id?: string | null;
                    include_description?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["NapkinRedoResponse"];
            };
            rename_sketch: {
                arguments: {
                    session_id?: string | null;
                    name: string;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["RenameSketchResponse"];
            };
            import_sketch: {
                arguments: {
                    session_id?: string | null;
                    napkin?: string | null;
                    relay?: string | null;
                    include_description?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["ImportSketchResponse"];
            };
            export_sketch: {
                arguments: {
                    session_id?: string | null;
                    format?: "napkin" | "svg" | "png" | "markdown" | "html" | null;
                    frame_id?: string | null;
                    version_id?: string | null;
                    offset?: number | null;
                    max_length?: number | null;
                    frameId?: string | null;
                };
                reply: components["schemas"]["ExportSketchResponse"];
            };
            capture_page: {
                arguments: {
                    session_id?: string | null;
                    version_id?: string | null;
                    url?: string | null;
                    frame_id?: string | null;
                    width?: number | null;
                    trace?: boolean | null;
                    include_description?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                    frameId?: string | null;
                };
                reply: components["schemas"]["CapturePageResponse"];
            };
            trace_frame: {
                arguments: {
                    session_id?: string | null;
                    frame_id: string;
                    include_description?: boolean | null;
                    idempotency_key?: string | null;
                    run_id?: string | null;
                    run_token?: string | null;
                };
                reply: components["schemas"]["TraceFrameResponse"];
            };
            make_page: {
                arguments: {
                    session_id?: string | null;
                    frame_id: string;
                    site?: boolean | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["MakePageResponse"];
            };
            send_relay: {
                arguments: {
                    session_id?: string | null;
                    napkin?: string | null;
                    summary?: string | null;
                    ttl_s?: number | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SendRelayResponse"];
            };
            read_relay: {
                arguments: {
                    relay: string;
                };
                reply: components["schemas"]["ReadRelayResponse"];
            };
            create_tenant: {
                arguments: {
                    name: string;
                    quotas?: {
                        sessions?: number | null;
                        bytes?: number | null;
                        calls_per_minute?: number | null;
                        renders_per_hour?: number | null;
                        open_streams?: number | null;
                    } | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["CreateTenantResponse"];
            };
            list_tenants: {
                arguments: {
                    limit?: number | null;
                    cursor?: string | null;
                };
                reply: components["schemas"]["ListTenantsResponse"];
            };
            get_tenant: {
                arguments: {
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["GetTenantResponse"];
            };
            set_quotas: {
                arguments: {
                    tenant_id: string;
                    quotas: {
                        sessions?: number | null;
                        bytes?: number | null;
                        calls_per_minute?: number | null;
                        renders_per_hour?: number | null;
                        open_streams?: number | null;
                    };
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SetQuotasResponse"];
            };
            delete_tenant: {
                arguments: {
                    tenant_id: string;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["DeleteTenantResponse"];
            };
            create_share_link: {
                arguments: {
                    name: string;
                    session_id?: string | null;
                    expires_in_s?: number | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["CreateShareLinkResponse"];
            };
            list_share_links: {
                arguments: {
                    session_id?: string | null;
                    limit?: number | null;
                    cursor?: string | null;
                };
                reply: components["schemas"]["ListShareLinksResponse"];
            };
            revoke_share_link: {
                arguments: {
                    link_id: string;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["RevokeShareLinkResponse"];
            };
            set_member: {
                arguments: {
                    email: string;
                    role: "viewer" | "reviewer" | "agent" | "admin";
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SetMemberResponse"];
            };
            list_members: {
                arguments: {
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["ListMembersResponse"];
            };
            remove_member: {
                arguments: {
                    member_id: string;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["RemoveMemberResponse"];
            };
            set_retention: {
                arguments: {
                    retention: {
                        events_s?: number | null;
                        images_s?: number | null;
                        idle_sessions_s?: number | null;
                        audit_s?: number | null;
                    };
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["SetRetentionResponse"];
            };
            export_tenant: {
                arguments: {
                    cursor?: string | null;
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["ExportTenantResponse"];
            };
            create_api_key: {
                arguments: {
                    name: string;
                    role: "viewer" | "reviewer" | "agent" | "admin";
                    may_sync_source?: boolean | null;
                    expires_in_s?: number | null;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["CreateApiKeyResponse"];
            };
            list_api_keys: {
                arguments: {
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["ListApiKeysResponse"];
            };
            rotate_api_key: {
                arguments: {
                    key_id: string;
                    grace_s?: number | null;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["RotateApiKeyResponse"];
            };
            revoke_api_key: {
                arguments: {
                    key_id: string;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["RevokeApiKeyResponse"];
            };
            create_webhook: {
                arguments: {
                    url: string;
                    events?: string[] | null;
                    format?: "standard" | "slack" | null;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["CreateWebhookResponse"];
            };
            list_webhooks: {
                arguments: {
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["ListWebhooksResponse"];
            };
            rotate_webhook_secret: {
                arguments: {
                    webhook_id: string;
                    grace_s?: number | null;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["RotateWebhookSecretResponse"];
            };
            delete_webhook: {
                arguments: {
                    webhook_id: string;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["DeleteWebhookResponse"];
            };
            test_webhook: {
                arguments: {
                    webhook_id: string;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["TestWebhookResponse"];
            };
            list_deliveries: {
                arguments: {
                    webhook_id: string;
                    status?: "pending" | "delivered" | "failed" | null;
                    limit?: number | null;
                    cursor?: string | null;
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["ListDeliveriesResponse"];
            };
            replay_deliveries: {
                arguments: {
                    webhook_id: string;
                    delivery_id?: string | null;
                    tenant_id?: string | null;
                    idempotency_key?: string | null;
                };
                reply: components["schemas"]["ReplayDeliveriesResponse"];
            };
            get_audit_log: {
                arguments: {
                    after_seq?: number | null;
                    limit?: number | null;
                    tenant_id?: string | null;
                };
                reply: components["schemas"]["GetAuditLogResponse"];
            };
            get_viewer: {
                arguments: Record<string, never>;
                reply: components["schemas"]["GetViewerResponse"];
            };
            name_viewer: {
                arguments: {
                    name: string;
                };
                reply: components["schemas"]["NameViewerResponse"];
            };
            get_mail: {
                arguments: Record<string, never>;
                reply: components["schemas"]["GetMailResponse"];
            };
            set_mail: {
                arguments: {
                    on?: boolean | null;
                    address?: string | null;
                };
                reply: components["schemas"]["SetMailResponse"];
            };
            get_frame: {
                arguments: {
                    version_id?: string | null;
                    path?: string | null;
                };
                reply: components["schemas"]["GetFrameResponse"];
            };
            report_unloaded: {
                arguments: {
                    version_id: string;
                    path: string;
                    urls?: string[] | null;
                };
                reply: components["schemas"]["ReportUnloadedResponse"];
            };
            get_reach: {
                arguments: {
                    annotation_id: string;
                };
                reply: components["schemas"]["GetReachResponse"];
            };
            expect_note: {
                arguments: {
                    version_id: string;
                    annotation: {
                        anchor_element?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        } | null;
                        comment?: string | null;
                        region?: {
                            x?: number | null;
                            y?: number | null;
                            width?: number | null;
                            height?: number | null;
                        } | null;
                        hit_elements?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        }[] | null;
                        kind?: "element" | "text" | "region" | "page" | null;
                        more_anchors?: {
                            selector?: string | null;
                            quote?: {
                                exact: string;
                                prefix?: string | null;
                                suffix?: string | null;
                            } | null;
                            node?: number | null;
                            boundingRect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            nodePreview?: {
                                tag?: string | null;
                                outerHtmlSummary?: string | null;
                                boundingRect?: {
                                    x?: number | null;
                                    y?: number | null;
                                    width?: number | null;
                                    height?: number | null;
                                } | null;
                            } | null;
                            tag?: string | null;
                            outerHtmlSummary?: string | null;
                            capture_id?: string | null;
                            bounding_rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                        }[] | null;
                        viewport?: {
                            width: number;
                            height: number;
                        } | null;
                        ink?: {
                            points?: {
                                x?: number | null;
                                y?: number | null;
                            }[] | null;
                        }[] | null;
                        fragment?: string | null;
                        attachments?: {
                            content_base64?: string | null;
                            image_id?: string | null;
                            name?: string | null;
                        }[] | null;
                        script_made?: boolean | null;
                        draft_id?: string | null;
                        path?: string | null;
                        rendered?: {
                            selector?: string | null;
                            text?: string | null;
                            html?: string | null;
                            rect?: {
                                x?: number | null;
                                y?: number | null;
                                width?: number | null;
                                height?: number | null;
                            } | null;
                            point?: {
                                x?: number | null;
                                y?: number | null;
                            } | null;
                        } | null;
                    };
                };
                reply: components["schemas"]["ExpectNoteResponse"];
            };
            capture_app: {
                arguments: {
                    path: string;
                    viewport: {
                        width: number;
                        height: number;
                    };
                    capture: string;
                    storage?: string | null;
                };
                reply: components["schemas"]["CaptureAppResponse"];
            };
            trace_element: {
                arguments: {
                    capture_id: string;
                    node?: number | null;
                };
                reply: components["schemas"]["TraceElementResponse"];
            };
            get_sketch_kit: {
                arguments: Record<string, never>;
                reply: components["schemas"]["GetSketchKitResponse"];
            };
            get_sketch_items: {
                arguments: {
                    since?: number | null;
                };
                reply: components["schemas"]["GetSketchItemsResponse"];
            };
            cancel_capture: {
                arguments: {
                    key: string;
                };
                reply: components["schemas"]["CancelCaptureResponse"];
            };
            report_canvas: {
                arguments: {
                    report: unknown;
                };
                reply: components["schemas"]["ReportCanvasResponse"];
            };
        };
        Error: {
            code: "INVALID_PARAMS" | "PATCH_EMPTY" | "PATCH_INVALID_ACTION" | "VERSION_HTML_EMPTY" | "ANNOTATION_EMPTY" | "PREVIEW_INVALID_FORMAT" | "PREVIEW_FILE_TOO_LARGE" | "PREVIEW_PORT_CONFLICT" | "SNAPSHOT_SELECTOR_INVALID" | "BRANCH_RELEASING" | "BASE_VERSION_STALE" | "UNAUTHENTICATED" | "FORBIDDEN" | "UNKNOWN_TOOL" | "ANCHOR_NOT_FOUND" | "RUN_NOT_FOUND" | "VERSION_NOT_FOUND" | "VERSION_PARENT_NOT_FOUND" | "VERSION_SESSION_NOT_FOUND" | "PATCH_VERSION_NOT_FOUND" | "ANNOTATION_NOT_FOUND" | "ANNOTATION_VERSION_NOT_FOUND" | "PREVIEW_FILE_NOT_FOUND" | "PREVIEW_SESSION_NOT_FOUND" | "SNAPSHOT_VERSION_NOT_FOUND" | "SNAPSHOT_ELEMENT_NOT_FOUND" | "IMAGE_NOT_FOUND" | "ANCHOR_AMBIGUOUS" | "ANCHOR_QUOTE_MISMATCH" | "ANNOTATION_VERSION_SEALED" | "RUN_ALREADY_FINISHED" | "CURSOR_EXPIRED" | "FILE_NOT_ACCESSIBLE" | "LIMIT_EXCEEDED" | "INVALID_HOST" | "PATCH_GATE_FAILED" | "PATCH_ALL_FAILED" | "RATE_LIMITED" | "QUOTA_EXCEEDED" | "INTERNAL_ERROR" | "UNAVAILABLE" | "STORAGE_FULL" | "PATCH_VERIFICATION_FAILED" | "RENDER_FAILED" | "SOURCE_CONFLICT" | "TENANT_NOT_FOUND" | "API_KEY_NOT_FOUND" | "SHARE_LINK_NOT_FOUND" | "MEMBER_NOT_FOUND" | "WEBHOOK_NOT_FOUND" | "DELIVERY_NOT_FOUND" | "WRONG_DOCUMENT_KIND" | "SKETCH_INVALID_FILE" | "RELAY_NOT_FOUND";
            message: string;
            details?: components["schemas"]["ErrorDetails"];
            retryable?: boolean;
        };
        ErrorDetails: {
            parameter?: string;
            limit?: string;
            latestVersionId?: string;
            activeRunId?: string;
            gate?: components["schemas"]["Gate"];
            failed_patches: components["schemas"]["FailedPatch"][];
            candidates: string[];
            verification?: components["schemas"]["Verification"];
            truncated?: boolean;
            total?: number;
            retry_after_s?: number;
        };
        Verification: {
            passed: boolean;
            summary: string;
            unexpected_changes: number;
            status: "dom_only" | "passed" | "failed" | "inconclusive" | "unavailable";
            findings: components["schemas"]["Finding"][];
            warnings: string[];
            views: components["schemas"]["VerificationView"][];
            unrendered_pages: string[];
        };
        VerificationView: {
            viewport: components["schemas"]["Viewport"];
            region: components["schemas"]["Rect"];
            before_image_id: string;
            after_image_id: string;
            difference_image_id: string;
            before_crop_id?: string;
            after_crop_id?: string;
            path: string;
        };
        Rect: {
            x: number;
            y: number;
            width: number;
            height: number;
        };
        Viewport: {
            width: number;
            height: number;
        };
        Finding: {
            kind: "collateral" | "overflow" | "overlap" | "contrast" | "no_visible_effect" | "broken";
            selector?: string;
            viewport?: components["schemas"]["Viewport"];
            region?: components["schemas"]["Rect"];
            message: string;
            before_image_id?: string;
            after_image_id?: string;
            path: string;
        };
        FailedPatch: {
            code: "ANCHOR_NOT_FOUND" | "ANCHOR_AMBIGUOUS" | "ANCHOR_QUOTE_MISMATCH" | "PATCH_CONTENT_MISMATCH" | "PATCH_MISSING_CONTENT" | "PATCH_APPLY_ERROR";
            reason: string;
            selector: string;
            annotation_id?: string;
            index: number;
            candidates: string[];
            path: string;
        };
        Gate: {
            ok: boolean;
            checks: components["schemas"]["GateCheck"][];
        };
        GateCheck: {
            code: "PARSE_OK" | "TAG_BALANCED" | "NO_DANGEROUS_NODE" | "NO_OUT_OF_BOUNDS" | "HAS_CHANGE" | "SELECTOR_UNIQUE";
            ok: boolean;
            message: string;
        };
        ReportCanvasResponse: Record<string, never>;
        CancelCaptureResponse: Record<string, never>;
        GetSketchItemsResponse: {
            name: string;
            version: number;
            changes: unknown;
        };
        GetSketchKitResponse: {
            kit: unknown;
            tools: unknown;
        };
        TraceElementResponse: {
            source?: components["schemas"]["Source"];
            source_candidates: components["schemas"]["Place"][];
        };
        Place: {
            path: string;
            line: number;
        };
        Source: {
            path: string;
            line: number;
            column: number;
            kind: "tag" | "component";
            instances: number;
            used_from: components["schemas"]["SourcePosition"][];
            words?: components["schemas"]["Words"];
        };
        Words: {
            path: string;
            line: number;
            column: number;
            instances: number;
        };
        SourcePosition: {
            path: string;
            line: number;
            column: number;
        };
        CaptureAppResponse: {
            capture_id: string;
            version_id: string;
        };
        ExpectNoteResponse: Record<string, never>;
        GetReachResponse: {
            files: string[];
            pages: string[];
        };
        ReportUnloadedResponse: Record<string, never>;
        GetFrameResponse: {
            url: string;
        };
        SetMailResponse: Record<string, never>;
        GetMailResponse: {
            is_on: boolean;
            is_unconfirmed: boolean;
            address?: string;
        };
        NameViewerResponse: Record<string, never>;
        GetViewerResponse: {
            session_id: string;
            name: string;
            viewer: components["schemas"]["Author"];
            name_is_fixed: boolean;
            frame_url?: string;
            finished: boolean;
            last_seq: number;
            path?: string;
            frame_root?: string;
            dev_server?: string;
            is_guest: boolean;
            read_only: boolean;
            has_mail: boolean;
        };
        Author: {
            id: string;
            name: string;
        };
        GetAuditLogResponse: {
            entries: components["schemas"]["AuditEntry"][];
            last_seq: number;
            has_more: boolean;
        };
        AuditEntry: {
            seq: number;
            ts?: string;
            actor?: components["schemas"]["Author"];
            command: string;
            subject?: string;
        };
        ReplayDeliveriesResponse: {
            count: number;
        };
        ListDeliveriesResponse: {
            deliveries: components["schemas"]["Delivery"][];
            next_cursor?: string;
        };
        Delivery: {
            delivery_id: string;
            type: string;
            session_id?: string;
            status: "pending" | "delivered" | "failed";
            created_at: string;
            next_attempt_at?: string;
            attempts: number;
            last_attempts: components["schemas"]["DeliveryAttempt"][];
        };
        DeliveryAttempt: {
            at: string;
            http_status?: number;
            error?: string;
            duration_ms: number;
        };
        TestWebhookResponse: {
            delivery_id: string;
        };
        DeleteWebhookResponse: {
            success: boolean;
        };
        RotateWebhookSecretResponse: {
            secret?: string;
        };
        ListWebhooksResponse: {
            webhooks: components["schemas"]["Webhook"][];
        };
        Webhook: {
            webhook_id: string;
            url: string;
            events: string[];
            format: "standard" | "slack";
            created_at?: string;
            disabled: boolean;
        };
        CreateWebhookResponse: {
            webhook: components["schemas"]["Webhook"];
            secret?: string;
        };
        RevokeApiKeyResponse: {
            success: boolean;
        };
        RotateApiKeyResponse: {
            key?: components["schemas"]["ApiKey"];
            api_key?: string;
        };
        ApiKey: {
            key_id: string;
            name: string;
            role: "viewer" | "reviewer" | "agent" | "admin";
            may_sync_source: boolean;
            created_at?: string;
            expires_at?: string;
        };
        ListApiKeysResponse: {
            keys: components["schemas"]["ApiKey"][];
        };
        CreateApiKeyResponse: {
            key?: components["schemas"]["ApiKey"];
            api_key?: string;
        };
        ExportTenantResponse: {
            rows: components["schemas"]["ExportedRow"][];
            next_cursor?: string;
        };
        ExportedRow: {
            table: string;
            columns: unknown;
            content_base64?: string;
            offset?: number;
        };
        SetRetentionResponse: {
            retention?: components["schemas"]["Retention"];
        };
        Retention: {
            events_s?: number;
            images_s?: number;
            idle_sessions_s?: number;
            audit_s?: number;
        };
        RemoveMemberResponse: {
            success: boolean;
        };
        ListMembersResponse: {
            members: components["schemas"]["Member"][];
        };
        Member: {
            member_id: string;
            email: string;
            role: "viewer" | "reviewer" | "agent" | "admin";
            created_at?: string;
        };
        SetMemberResponse: {
            member?: components["schemas"]["Member"];
        };
        RevokeShareLinkResponse: {
            success: boolean;
        };
        ListShareLinksResponse: {
            links: components["schemas"]["ShareLink"][];
            next_cursor?: string;
        };
        ShareLink: {
            link_id: string;
            session_id: string;
            name: string;
            created_at?: string;
            expires_at: string;
            made_by?: string;
        };
        CreateShareLinkResponse: {
            link?: components["schemas"]["ShareLink"];
            url?: string;
        };
        DeleteTenantResponse: {
            success: boolean;
        };
        SetQuotasResponse: {
            tenant?: components["schemas"]["Tenant"];
        };
        Tenant: {
            tenant_id: string;
            name: string;
            created_at?: string;
            quotas: components["schemas"]["Quotas"];
            usage: components["schemas"]["Usage"];
        };
        Usage: {
            sessions: number;
            bytes: number;
        };
        Quotas: {
            sessions?: number;
            bytes?: number;
            calls_per_minute?: number;
            renders_per_hour?: number;
            open_streams?: number;
        };
        GetTenantResponse: {
            tenant: components["schemas"]["Tenant"];
            retention?: components["schemas"]["Retention"];
        };
        ListTenantsResponse: {
            tenants: components["schemas"]["Tenant"][];
            next_cursor?: string;
        };
        CreateTenantResponse: {
            tenant_id: string;
            api_key?: string;
        };
        ReadRelayResponse: {
            name: string;
            summary: string;
            expires_at?: string;
            notice: string;
            napkin: string;
        };
        SendRelayResponse: {
            url: string;
            expires_at: string;
            notice: string;
        };
        MakePageResponse: {
            url: string;
            session_id: string;
            version_id: string;
            annotation_ids: string[];
            paths: string[];
        };
        TraceFrameResponse: {
            ok: boolean;
            error?: string;
            failedIndex?: number;
            reason?: "invalid" | "mid_gesture" | "no_step" | "conflict";
            results: components["schemas"]["SketchResult"][];
            summary?: string;
            session_id: string;
            version_id?: string;
            description?: components["schemas"]["SketchDescription"];
        };
        SketchDescription: {
            name: string;
            untrusted: string;
            frames: components["schemas"]["SketchFrame"][];
            notes: components["schemas"]["SketchNote"][];
            flows: components["schemas"]["SketchFlow"][];
            shapes: components["schemas"]["SketchShape"][];
        };
        SketchShape: {
            id: string;
            kind: string;
            text: string;
            x: number;
            y: number;
            width: number;
            height: number;
            fontSize?: number;
        };
        SketchFlow: {
            id: string;
            fromFrameId: string;
            elementId?: string;
            toFrameId: string;
            intent: string;
        };
        SketchNote: {
            id: string;
            frameId: string;
            elementId?: string;
            bounds?: components["schemas"]["Rect"];
            intent: string;
            note: string;
        };
        SketchFrame: {
            id: string;
            name: string;
            x: number;
            y: number;
            width: number;
            height: number;
            frameType: string;
            elements: components["schemas"]["SketchElement"][];
            backdrop?: components["schemas"]["SketchBackdrop"];
        };
        SketchBackdrop: {
            source: string;
            imageId?: string;
            hidden: boolean;
        };
        SketchElement: {
            id: string;
            blockType: string;
            label: string;
            x: number;
            y: number;
            width: number;
            height: number;
            fontSize?: number;
            align?: string;
            active?: boolean;
            layer?: number;
        };
        SketchResult: {
            id?: string;
        };
        CapturePageResponse: {
            ok: boolean;
            error?: string;
            failedIndex?: number;
            reason?: "invalid" | "mid_gesture" | "no_step" | "conflict";
            results: components["schemas"]["SketchResult"][];
            summary?: string;
            session_id: string;
            version_id?: string;
            description?: components["schemas"]["SketchDescription"];
        };
        ExportSketchResponse: {
            name: string;
            media_type: string;
            version_id: string;
            next_offset?: number;
            content?: string;
            content_base64?: string;
        };
        ImportSketchResponse: {
            ok: boolean;
            error?: string;
            failedIndex?: number;
            reason?: "invalid" | "mid_gesture" | "no_step" | "conflict";
            results: components["schemas"]["SketchResult"][];
            summary?: string;
            session_id: string;
            version_id?: string;
            description?: components["schemas"]["SketchDescription"];
        };
        RenameSketchResponse: {
            session_id: string;
            name: string;
        };
        NapkinRedoResponse: {
            ok: boolean;
            error?: string;
            failedIndex?: number;
            reason?: "invalid" | "mid_gesture" | "no_step" | "conflict";
            results: components["schemas"]["SketchResult"][];
            summary?: string;
            session_id: string;
            version_id?: string;
            description?: components["schemas"]["SketchDescription"];
        };
        NapkinUndoResponse: {
            ok: boolean;
            error?: string;
            failedIndex?: number;
            reason?: "invalid" | "mid_gesture" | "no_step" | "conflict";
            results: components["schemas"]["SketchResult"][];
            summary?: string;
            session_id: string;
            version_id?: string;
            description?: components["schemas"]["SketchDescription"];
        };
        NapkinApplyOperationsResponse: {
            ok: boolean;
            error?: string;
            failedIndex?: number;
            reason?: "invalid" | "mid_gesture" | "no_step" | "conflict";
            results: components["schemas"]["SketchResult"][];
            summary?: string;
            session_id: string;
            version_id?: string;
            description?: components["schemas"]["SketchDescription"];
        };
        NapkinDescribeResponse: {
            ok: boolean;
            error?: string;
            session_id: string;
            version_id?: string;
            studio?: components["schemas"]["SketchStudio"];
            description?: components["schemas"]["SketchDescription"];
        };
        SketchStudio: {
            mode: "closed" | "edit" | "prototype";
            selection?: components["schemas"]["SketchSelection"];
            midGesture: boolean;
        };
        SketchSelection: {
            frameId: string | null;
            elementIds: string[];
            ids: string[];
        };
        CreateSketchResponse: {
            url: string;
            session_id: string;
            version_id: string;
        };
        CancelRunResponse: {
            run_id: string;
            status: "running" | "committed" | "failed" | "cancelled";
        };
        GetRunResponse: {
            run: components["schemas"]["Run"];
            steps: components["schemas"]["Step"][];
            has_more: boolean;
        };
        Step: {
            kind: "thinking" | "tool" | "note";
            summary: string;
            seq: number;
            ts?: string;
            detail?: unknown;
            ok?: boolean;
        };
        Run: {
            id: string;
            baseVersionId: string;
            sessionId: string;
            status: "running" | "committed" | "failed" | "cancelled";
            createdAt?: string;
            finishedAt?: string;
            outputVersionId?: string;
            failure?: components["schemas"]["RunFailure"];
            expiresAt?: string;
            label?: string;
        };
        RunFailure: {
            reason: string;
            message: string;
            offendingAnnotationIds: string[];
        };
        FinishRunResponse: {
            run_id: string;
            status: "running" | "committed" | "failed" | "cancelled";
            output_version_id?: string;
        };
        ReportStepResponse: {
            seq: number;
        };
        StartRunResponse: {
            run_id: string;
            base_version_id: string;
            status: "running" | "committed" | "failed" | "cancelled";
            run_token?: string;
            session_id: string;
        };
        GetBranchResponse: {
            branch: components["schemas"]["Branch"];
            session_id: string;
        };
        Branch: {
            state: "dev" | "releasing";
            baseStale: boolean;
            activeRunId?: string;
            latestVersionId: string;
            sourcePath?: string;
        };
        SyncSourceResponse: {
            session_id: string;
            version_id: string;
            write_back?: components["schemas"]["WriteBack"];
        };
        WriteBack: {
            status: "written" | "skipped" | "conflict" | "pending" | "merged";
            message?: string;
        };
        ExportVersionResponse: {
            content_base64: string;
            encoding: string;
            name: string;
            total_bytes: number;
            next_offset?: number;
        };
        VerifyVersionsResponse: {
            verification: components["schemas"]["Verification"];
        };
        CompareVersionsResponse: {
            diff: components["schemas"]["Diff"];
            annotations_a: components["schemas"]["Annotation"][];
            annotations_b: components["schemas"]["Annotation"][];
            warnings: string[];
            files: components["schemas"]["FileDiff"][];
            affected_pages: string[];
        };
        FileDiff: {
            path: string;
            additions: number;
            deletions: number;
        };
        Annotation: {
            id: string;
            version_id: string;
            comment: string;
            status: "pending" | "resolved";
            timestamp: string;
            anchor_element: components["schemas"]["Anchor"];
            hit_elements: components["schemas"]["HitElement"][];
            screenshotPath?: string;
            author: components["schemas"]["Author"];
            replies: components["schemas"]["Reply"][];
            script_made: boolean;
            anchor_status: "attached" | "orphaned";
            addressed_in: string[];
            kind: "element" | "text" | "region" | "page";
            more_anchors: components["schemas"]["Anchor"][];
            viewport?: components["schemas"]["Viewport"];
            region?: components["schemas"]["Rect"];
            ink: components["schemas"]["Stroke"][];
            fragment?: string;
            attachments: components["schemas"]["Attachment"][];
            disposition: "open" | "asked" | "failed" | "dropped" | "addressed" | "accepted" | "draft";
            failure?: string;
            held: boolean;
            reverted_in?: string;
            text_changed: boolean;
            original_quote?: components["schemas"]["Quote"];
            original_selector?: string;
            path: string;
            rendered?: components["schemas"]["Rendered"];
            source_candidates: components["schemas"]["Place"][];
            styles: components["schemas"]["Declaration"][];
            taken_back?: string;
            same_on_pages?: number;
            source?: components["schemas"]["Source"];
        };
        Declaration: {
            property: string;
            value: string;
            computed: string;
            rule?: string;
            rule_selector?: string;
            conditions: string[];
            path?: string;
            line?: number;
            important: boolean;
            inherited: boolean;
            matches?: number;
            variables: components["schemas"]["Variable"][];
            built_from?: components["schemas"]["Place"];
        };
        Variable: {
            name: string;
            value: string;
            rule?: string;
            path?: string;
            line?: number;
        };
        Rendered: {
            selector: string;
            text: string;
            html: string;
            rect?: components["schemas"]["Rect"];
            point?: components["schemas"]["Point"];
        };
        Point: {
            x: number;
            y: number;
        };
        Quote: {
            exact: string;
            prefix?: string;
            suffix?: string;
        };
        Attachment: {
            image_id: string;
            media_type: string;
            name?: string;
        };
        Stroke: {
            points: components["schemas"]["Point"][];
        };
        Anchor: {
            selector: string;
            quote?: components["schemas"]["Quote"];
            nodePreview?: components["schemas"]["NodePreview"];
            node?: number;
            outer_html?: string;
        };
        NodePreview: {
            tag: string;
            outerHtmlSummary: string;
            boundingRect?: components["schemas"]["Rect"];
        };
        Reply: {
            author?: components["schemas"]["Author"];
            from: "agent" | "reviewer";
            message: string;
            ask: boolean;
            timestamp?: string;
        };
        HitElement: {
            selector: string;
            tag: string;
            outerHtmlSummary: string;
            boundingRect?: components["schemas"]["Rect"];
            node?: number;
        };
        Diff: {
            additions: number;
            deletions: number;
            hunks: components["schemas"]["Hunk"][];
            raw: string;
        };
        Hunk: {
            oldStart: number;
            oldLines: number;
            newStart: number;
            newLines: number;
            content: string;
            path: string;
        };
        ForkVersionResponse: {
            version_id: string;
        };
        CheckoutVersionResponse: {
            working_version_id: string;
            write_back?: components["schemas"]["WriteBack"];
        };
        CreateVersionResponse: {
            version_id: string;
            version: string;
            write_back?: components["schemas"]["WriteBack"];
        };
        GetVersionHistoryResponse: {
            versions: components["schemas"]["Version"][];
            graph?: components["schemas"]["VersionGraph"];
            session_id: string;
            next_cursor?: string;
        };
        VersionGraph: {
            nodes: components["schemas"]["Version"][];
            edges: components["schemas"]["VersionEdge"][];
            rootId: string;
            currentId: string;
        };
        VersionEdge: {
            from: string;
            to: string;
        };
        Version: {
            id: string;
            version: string;
            timestamp: string;
            annotationCount: number;
            sealed: boolean;
            htmlSize: number;
            parentId?: string;
            author: components["schemas"]["Author"];
            runId?: string;
            origin: "opened" | "patch" | "rewrite" | "checkout" | "revert" | "outside_edit" | "assets" | "recorded" | "before_recorded" | "drawing" | "undo" | "redo";
            fork: boolean;
            annotationIds: string[];
            metadata?: components["schemas"]["VersionMetadata"];
            beforeId?: string;
            paths: string[];
            fileCount: number;
        };
        VersionMetadata: {
            agent?: string;
            promptSummary?: string;
        };
        FixWordingResponse: {
            new_version_id: string;
            diff: string;
            write_back?: components["schemas"]["WriteBack"];
        };
        PreviewPatchResponse: {
            preview_html?: string;
            applied_count: number;
            failed_patches: components["schemas"]["FailedPatch"][];
            diff: string;
            additions: number;
            deletions: number;
            gate?: components["schemas"]["Gate"];
            verification?: components["schemas"]["Verification"];
            warnings: string[];
            files: components["schemas"]["FileDiff"][];
        };
        RecordEditResponse: {
            new_version_id: string;
            files: components["schemas"]["FileDiff"][];
            diff: string;
            verification?: components["schemas"]["Verification"];
            warnings: string[];
        };
        ApplyPatchResponse: {
            new_version_id: string;
            applied_count: number;
            failed_patches: components["schemas"]["FailedPatch"][];
            diff: string;
            additions: number;
            deletions: number;
            gate?: components["schemas"]["Gate"];
            verification?: components["schemas"]["Verification"];
            warnings: string[];
            write_back?: components["schemas"]["WriteBack"];
            files: components["schemas"]["FileDiff"][];
        };
        DeleteDraftResponse: {
            success: boolean;
        };
        ListDraftsResponse: {
            session_id: string;
            version_id: string;
            drafts: components["schemas"]["Annotation"][];
        };
        SaveDraftResponse: {
            draft_id: string;
        };
        GetPresenceResponse: {
            session_id: string;
            viewers: components["schemas"]["Author"][];
            agent: "away" | "listening" | "busy";
        };
        FinishReviewResponse: {
            success: boolean;
            session_id: string;
        };
        RevertAnnotationResponse: {
            new_version_id: string;
            applied_count: number;
            failed_patches: components["schemas"]["FailedPatch"][];
            diff: string;
            additions: number;
            deletions: number;
            gate?: components["schemas"]["Gate"];
            verification?: components["schemas"]["Verification"];
            warnings: string[];
            write_back?: components["schemas"]["WriteBack"];
            files: components["schemas"]["FileDiff"][];
        };
        ReanchorAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        RetryAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        AcceptAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        DropAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        ReopenAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        ReplyToAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        ResolveAnnotationResponse: {
            annotation?: components["schemas"]["Annotation"];
        };
        ExportAnnotationsResponse: {
            content: string;
            format: "markdown" | "json";
            annotationCount: number;
            next_cursor?: string;
        };
        GetAnnotationScreenshotResponse: {
            available: boolean;
            version_id: string;
            annotation_id: string;
            path?: string;
            data_url?: string;
            reason?: string;
            image_id?: string;
            warnings: string[];
        };
        GetAnnotationsResponse: {
            version_id: string;
            annotations: components["schemas"]["Annotation"][];
            count: number;
            latest_version_id: string;
            newer_pending: number;
            next_cursor?: string;
        };
        WaitForSubmissionResponse: {
            submitted: boolean;
            finished: boolean;
            last_seq: number;
            viewers: number;
            version_id: string;
            annotations: components["schemas"]["Annotation"][];
            session_id: string;
            truncated: boolean;
            warnings: string[];
        };
        SubmitAnnotationsResponse: {
            count: number;
            receipts: components["schemas"]["Receipt"][];
            sealed: boolean;
            held: boolean;
        };
        Receipt: {
            annotation_id: string;
        };
        GetImageResponse: {
            image_id: string;
            media_type: string;
            content_base64: string;
        };
        ScreenshotResponse: {
            image_id: string;
            media_type: string;
            content_base64: string;
            width: number;
            height: number;
            truncated: boolean;
            warnings: string[];
        };
        GetStylesResponse: {
            declarations: components["schemas"]["Declaration"][];
        };
        ListFilesResponse: {
            files: components["schemas"]["ListedFile"][];
        };
        ListedFile: {
            path: string;
            kind: "page" | "stylesheet" | "script" | "image" | "other";
            bytes: number;
        };
        GetLimitsResponse: {
            page_bytes: number;
            depth: number;
            nodes: number;
            asset_bytes: number;
        };
        ListAssetsResponse: {
            assets: components["schemas"]["ListedAsset"][];
            removed: string[];
            page_hash: string;
        };
        ListedAsset: {
            path: string;
            bytes: number;
            hash: string;
            authored: boolean;
            added: boolean;
            uploaded_hash?: string;
        };
        PutAssetsResponse: {
            session_id: string;
            version_id: string;
        };
        DeleteSessionResponse: {
            success: boolean;
        };
        GetHomeUrlResponse: {
            url: string;
        };
        PreviewUploadResponse: {
            url?: string;
            session_id?: string;
            version_id?: string;
            pages: string[];
            warnings: string[];
        };
        ResumePreviewResponse: {
            url: string;
            session_id: string;
            version_id: string;
        };
        ListSessionsResponse: {
            sessions: components["schemas"]["SessionSummary"][];
            next_cursor?: string;
        };
        SessionSummary: {
            session_id: string;
            name: string;
            source_path?: string;
            latest_version_id: string;
            open: boolean;
            created_at?: string;
            updated_at: string;
            path?: string;
            label?: string;
            open_notes: number;
            waits: components["schemas"]["Wait"][];
            running: boolean;
            finished: boolean;
            failed_verdict?: string;
            matching_note?: string;
            kind: "page" | "sketch";
        };
        Wait: {
            need: "work" | "answer" | "check";
            person?: components["schemas"]["Author"];
            mine: boolean;
            notes: number;
        };
        GetActivityResponse: {
            events: components["schemas"]["Event"][];
            last_seq: number;
            has_more: boolean;
        };
        Event: {
            type: string;
            seq: number;
            ts?: string;
            summary: string;
            sessionId: string;
            versionId?: string;
            runId?: string;
            detail?: unknown;
            kind: "preview_opened" | "preview_closed" | "review_finished" | "session_deleted" | "annotations_submitted" | "annotations_held" | "annotation_updated" | "version_committed" | "version_changed" | "pages_joined" | "gate_failed" | "anchor_failed" | "run_started" | "run_step" | "run_failed" | "run_done" | "sketch_renamed" | "other";
            notes?: components["schemas"]["NotesEvent"];
            version?: components["schemas"]["VersionEvent"];
            refusal?: components["schemas"]["RefusalEvent"];
            run?: components["schemas"]["RunEvent"];
        };
        RunEvent: {
            step?: number;
            step_kind?: "thinking" | "tool" | "note";
            ok?: boolean;
            reason?: string;
            message?: string;
            status?: "running" | "committed" | "failed" | "cancelled";
        };
        RefusalEvent: {
            checks: string[];
            failed_patches: number;
        };
        VersionEvent: {
            head: boolean;
            origin: "opened" | "patch" | "rewrite" | "checkout" | "revert" | "outside_edit" | "assets" | "recorded" | "before_recorded" | "drawing" | "undo" | "redo";
            author?: components["schemas"]["Author"];
        };
        NotesEvent: {
            annotation_ids: string[];
        };
        PrepareActionResponse: {
            method: string;
            url: string;
            headers: unknown;
            body: unknown;
            confirmationRequired: boolean;
            blocked: boolean;
            warnings: string[];
        };
        InspectPageResponse: {
            result: unknown;
            selection?: components["schemas"]["Narrowing"];
        };
        Narrowing: {
            narrowed: boolean;
            reason: string;
            shown: number;
            total: number;
        };
        FindElementsResponse: {
            matches: components["schemas"]["ElementSummary"][];
            total: number;
            next_cursor?: string;
            elsewhere: components["schemas"]["Place"][];
            pages_not_searched?: number;
        };
        ElementSummary: {
            selector: string;
            tag: string;
            text?: string;
            path?: string;
        };
        GetDomSnapshotResponse: {
            html: string;
            tree?: components["schemas"]["SnapshotNode"];
            truncated: boolean;
            path: string;
        };
        SnapshotNode: {
            tag: string;
            selector: string;
            attributes: {
                [key: string]: string;
            };
            textContent: string;
            children: components["schemas"]["SnapshotNode"][];
        };
        Attribute: {
            name: string;
            value: string;
        };
        GetRegionResponse: {
            version_id: string;
            selector: string;
            tag: string;
            attributes: {
                [key: string]: string;
            };
            outer_html: string;
            text: string;
            parent: components["schemas"]["ElementSummary"] | null;
            previous_sibling: components["schemas"]["ElementSummary"] | null;
            next_sibling: components["schemas"]["ElementSummary"] | null;
            truncated: boolean;
            path: string;
            source?: components["schemas"]["Source"];
            source_candidates: components["schemas"]["Place"][];
        };
        GetDocumentOutlineResponse: {
            version_id: string;
            truncated: boolean;
            outline?: components["schemas"]["OutlineNode"];
            path: string;
        };
        OutlineNode: {
            tag: string;
            selector: string;
            text?: string;
            children: components["schemas"]["OutlineNode"][];
        };
        ClosePreviewResponse: {
            success: boolean;
            session_id: string;
        };
        PreviewHtmlResponse: {
            url: string;
            session_id: string;
            version_id: string;
            has_errors: boolean;
            warnings: string[];
            path: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
